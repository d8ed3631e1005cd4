// Parses a package.json from the registry or the disk. A malformed field counts as absent, since many are published.
import * as z from 'zod/mini';
import { optionalIfValid } from '../../util/lenient-schemas.ts';
import { clip, oneLine } from '../../util/text.ts';

export const shownText = z.pipe(
  z.string(),
  z.transform((text) => clip(oneLine(text), 500)),
);
const text = optionalIfValid(shownText);
const textOr = (key: string) =>
  optionalIfValid(
    z.union([
      shownText,
      z.pipe(
        z.object({ [key]: shownText }),
        z.transform((fields) => fields[key]),
      ),
    ]),
  );

const manifestSchema = z.object({
  description: text,
  license: textOr('type'),
  repository: textOr('url'),
  deprecated: optionalIfValid(z.union([shownText, z.boolean()])),
  gypfile: optionalIfValid(z.boolean()),
  hasInstallScript: optionalIfValid(z.boolean()),
  scripts: optionalIfValid(z.object({ preinstall: text, install: text, postinstall: text })),
  dependencies: optionalIfValid(z.record(z.string(), z.unknown())),
  packageManager: text,
  dist: optionalIfValid(
    z.object({
      integrity: optionalIfValid(z.string().check(z.regex(/^(?:sha\d+-[\w+/]+=* ?)+$/))),
      shasum: optionalIfValid(z.string().check(z.regex(/^[0-9a-f]{40}$/))),
      attestations: optionalIfValid(z.object({ provenance: z.object({}) })),
    }),
  ),
});

export type PackageJson = z.output<typeof manifestSchema>;

export function parsePackageJson(value: unknown): PackageJson {
  return manifestSchema.safeParse(value).data ?? manifestSchema.parse({});
}

/** Lists the scripts that npm would run on install. A binding.gyp starts a build even with no script declared. */
export function installScripts(
  { scripts = {}, gypfile, hasInstallScript }: PackageJson,
  hasBindingGyp = gypfile,
): string[] {
  const named = Object.entries(scripts).flatMap(([event, command]) => (command ? `${event}: ${command}` : []));
  if (hasBindingGyp) named.push('binding.gyp: node-gyp rebuild');
  return named.length === 0 && hasInstallScript ? ['one that the registry does not show'] : named;
}

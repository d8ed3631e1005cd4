// Parses a package.json from the registry or the disk. A malformed field counts as absent, since many are published.
import * as z from 'zod/mini';
import { clip, oneLine } from '../../util/text.ts';

const lenient = <Schema extends z.core.$ZodType>(schema: Schema) => z.catch(z.optional(schema), undefined);
export const shownText = z.pipe(
  z.string(),
  z.transform((text) => clip(oneLine(text), 500)),
);
const text = lenient(shownText);
const textOr = (key: string) =>
  lenient(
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
  deprecated: lenient(z.union([shownText, z.boolean()])),
  gypfile: lenient(z.boolean()),
  hasInstallScript: lenient(z.boolean()),
  scripts: lenient(z.object({ preinstall: text, install: text, postinstall: text })),
  dependencies: lenient(z.record(z.string(), z.unknown())),
  packageManager: text,
  dist: lenient(
    z.object({
      integrity: lenient(z.string().check(z.regex(/^(?:sha\d+-[\w+/]+=* ?)+$/))),
      shasum: lenient(z.string().check(z.regex(/^[0-9a-f]{40}$/))),
      attestations: lenient(z.object({ provenance: z.object({}) })),
    }),
  ),
});

export type Manifest = z.output<typeof manifestSchema>;

export function parseManifest(value: unknown): Manifest {
  return manifestSchema.safeParse(value).data ?? manifestSchema.parse({});
}

/** Lists the scripts that npm would run on install. A binding.gyp starts a build even with no script declared. */
export function installScripts(
  { scripts = {}, gypfile, hasInstallScript }: Manifest,
  hasBindingGyp = gypfile,
): string[] {
  const named = Object.entries(scripts).flatMap(([event, command]) => (command ? `${event}: ${command}` : []));
  if (hasBindingGyp) named.push('binding.gyp: node-gyp rebuild');
  return named.length === 0 && hasInstallScript ? ['one that the registry does not show'] : named;
}

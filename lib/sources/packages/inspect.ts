// Looks up one version of a package in the npm registry: its licence, install scripts and advisories.
import satisfies from 'semver/functions/satisfies.js';
import maxSatisfying from 'semver/ranges/max-satisfying.js';
import validRange from 'semver/ranges/valid.js';
import * as z from 'zod/mini';
import { rewording, UserError } from '../../util/errors.ts';
import { HttpError, type HttpRequest } from '../../util/http.ts';
import { parseJson } from '../../util/json.ts';
import { quoted } from '../../util/quoted.ts';
import { oneLine } from '../../util/text.ts';
import type { OutboundRequest, Permit } from '../permits.ts';
import { installScripts, parsePackageJson, shownText } from './package-json.ts';

const MAX_METADATA_BYTES = 100 << 20;
const SPEC = /^((?:@[a-z0-9~][\w.~-]*\/[\w.~-]*\w|[a-z0-9][\w.~-]*))(?:@([\w.+^~<>=*| -]+))?$/i;
/** Only versions of this shape are used, because the version goes into npm's arguments and a command to paste. */
const EXACT_VERSION = /^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;

const packumentSchema = z.object({
  'dist-tags': z.catch(z.record(z.string(), z.string()), {}),
  versions: z.record(z.string(), z.unknown()),
  time: z.catch(z.record(z.string(), z.unknown()), {}),
});
const advisorySchema = z.object({
  title: shownText,
  severity: z.catch(shownText, 'unknown'),
  url: z.catch(shownText, ''),
  vulnerable_versions: z.catch(z.string(), '*'),
});

interface PackageSpec {
  name: string;
  /** A version, a tag or a range. */
  wanted: string;
}

export type Advisories =
  { checked: true; found: { title: string; severity: string; url: string }[] } | { checked: false; reason: string };

export interface PackageReport {
  name: string;
  version: string;
  registry: string;
  description: string | null;
  repository: string | null;
  published: string | null;
  licence: string | null;
  dependencies: string[];
  installScripts: string[];
  deprecated: string | null;
  integrity: string | null;
  /** Whether the registry lists an attestation, which is not verified. None means `unknown`, as a proxy may drop it. */
  provenance: 'present' | 'unknown';
  advisories: Advisories;
}

export function parseSpec(typed: string): PackageSpec {
  const [, name, wanted = 'latest'] = SPEC.exec(typed) ?? [];
  if (name && name.length <= 214) return { name, wanted };
  throw new UserError(
    "Give a registry package's name, with a version, tag or range if you like, as in left-pad@1.3.0.",
  );
}

export function packageOutboundRequest({ name }: PackageSpec, registry: string): OutboundRequest {
  const sends = `the package name ${quoted(name, 214)}, and the version to look up advisories for`;
  return { source: 'npm', origins: [new URL(registry).origin], sends };
}

async function answerOf<T>(permit: Permit, url: string, request: HttpRequest, schema: z.ZodMiniType<T>): Promise<T> {
  const { status, body } = await permit.request(url, request);
  const meaning = { 401: ', and no login is ever sent', 404: ', not found', 429: ', too many requests' }[status];
  if (status !== 200) throw new HttpError(`it answered ${status}${meaning ?? ''}`);
  const { data } = schema.safeParse(parseJson(body.toString()));
  if (!data) throw new HttpError('its answer could not be understood');
  return data;
}

async function advisoriesFor(
  name: string,
  version: string,
  registry: string,
  permit: Permit,
  signal: AbortSignal,
): Promise<Advisories> {
  try {
    const url = `${registry}/-/npm/v1/security/advisories/bulk`;
    const request = { method: 'POST', json: { [name]: [version] }, signal } as const;
    const byName = await answerOf(permit, url, request, z.record(z.string(), z.array(advisorySchema)));
    // An advisory whose version range cannot be parsed is shown rather than hidden.
    const applies = (range: string) => !validRange(range) || satisfies(version, range, { includePrerelease: true });
    const listed = new Map(Object.entries(byName)).get(name) ?? [];
    return {
      checked: true,
      found: listed.flatMap(({ vulnerable_versions: range, ...found }) => (applies(range) ? found : [])),
    };
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    return { checked: false, reason: error.message };
  }
}

export async function inspectPackage(
  { name, wanted }: PackageSpec,
  registry: string,
  permit: Permit,
  timeoutSeconds: number,
): Promise<PackageReport> {
  const deadline = (): AbortSignal => AbortSignal.timeout(timeoutSeconds * 1000);
  const request = { signal: deadline(), maxBytes: MAX_METADATA_BYTES, headers: { accept: 'application/json' } };
  const packument = await answerOf(permit, `${registry}/${name.replace('/', '%2f')}`, request, packumentSchema).catch(
    rewording(HttpError, (why) => `Could not look up ${name} at ${registry}: ${why}. Check the name, or try later.`),
  );
  const { 'dist-tags': tags, time } = packument;
  const versions = Object.keys(packument.versions).filter((version) => EXACT_VERSION.test(version));
  const version = versions.find((one) => one === tags[wanted]) ?? maxSatisfying(versions, wanted);
  if (!version)
    throw new UserError(
      `${name} has no version ${quoted(wanted)}. Name one, such as: ${versions.slice(-5).join(', ') || 'none is left'}.`,
    );

  const manifest = parsePackageJson(packument.versions[version]);
  const { deprecated, dist } = manifest;
  const oldIntegrity = dist?.shasum && `sha1-${Buffer.from(dist.shasum, 'hex').toString('base64')}`;
  return {
    name,
    version,
    registry,
    description: manifest.description ?? null,
    repository: manifest.repository ?? null,
    published: shownText.safeParse(time[version]).data ?? null,
    licence: manifest.license ?? null,
    dependencies: Object.keys(manifest.dependencies ?? {}).map(oneLine),
    installScripts: installScripts(manifest),
    deprecated: deprecated === true ? 'No reason was given.' : deprecated || null,
    integrity: dist?.integrity ?? oldIntegrity ?? null,
    provenance: dist?.attestations ? 'present' : 'unknown',
    advisories: await advisoriesFor(name, version, registry, permit, deadline()),
  };
}

// Builds dist/: the command, the hook launcher, the hook bundles, and the licences of what they hold.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin, transform } from 'esbuild';

function sourceHash(): string {
  const files = ['hooks', 'lib', 'scripts']
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .filter((file) => /\.(?:ts|cjs)$/.test(file))
    .sort();
  const hash = createHash('sha256');
  for (const file of [...files, 'package-lock.json']) hash.update(readFileSync(file));
  return hash.digest('hex').slice(0, 12);
}

/** Leaves out the imports that match, to be loaded from a file of their own if they are ever reached. */
function apart(filter: RegExp, path: string): Plugin {
  return {
    name: path,
    setup: (bundler) => bundler.onResolve({ filter }, () => ({ path, external: true })),
  };
}
const yamlApart = apart(/^yaml$/, './yaml.cjs');
const rarelyNeededApart = apart(
  /\/(?:parse|recovery|record-schema|glob|outage|typed-approval)\.ts$/,
  './hook-rare.cjs',
);
const scoringApart = apart(/\/score-canaries\.ts$/, './hook-canary.cjs');
const withoutShell: Plugin = {
  name: 'no-shell',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/observe-shell\.ts$/ }, () => ({ path: resolve('scripts/no-shell.ts') })),
};

const LAUNCHER = 'dist/hook.cjs';
/** What the launcher runs through a code cache. */
const HOOK_BUNDLES = [
  { outfile: 'dist/hook-shell.cjs', entry: 'activity', plugins: [scoringApart] },
  { outfile: 'dist/hook-activity.cjs', entry: 'activity', plugins: [scoringApart, withoutShell] },
  { outfile: 'dist/hook-start.cjs', entry: 'start', plugins: [] },
  { outfile: 'dist/hook-catch-up.cjs', entry: 'catch-up', plugins: [] },
];

const shared = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minify: !process.env.ATLAS_PROFILE,
  metafile: true,
  legalComments: 'none',
  supported: { 'dynamic-import': false },
  define: { SOURCE_HASH: JSON.stringify(sourceHash()) },
  alias: {
    // Its default entry bundles, then fails to find its own parts.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // proper-lockfile needs none of graceful-fs's patches here, and they are slow to load.
    'graceful-fs': 'node:fs',
    // linkedom would otherwise load whatever package of this name lies near the install. Charts are SVG.
    canvas: './node_modules/linkedom/commonjs/canvas-shim.cjs',
    'signal-exit': './scripts/on-exit.cjs',
  },
} satisfies BuildOptions;

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...shared,
    entryPoints: ['lib/cli/main.ts'],
    outfile: 'dist/atlas.cjs',
    banner: { js: '#!/usr/bin/env node' },
    plugins: [
      yamlApart,
      apart(/^undici$/, './undici.cjs'),
      apart(/\/unpackers\.ts$/, './unpackers.cjs'),
      apart(/\/render-page\.ts$/, './report-page.cjs'),
    ],
  }),
  build({ ...shared, entryPoints: ['hooks/launch.ts'], outfile: LAUNCHER, minify: false }),
  ...HOOK_BUNDLES.map(({ outfile, entry, plugins }) =>
    build({
      ...shared,
      entryPoints: [`hooks/${entry}.ts`],
      outfile,
      banner: { js: '(function (module, require, __dirname) {' },
      footer: { js: '})' },
      plugins: [rarelyNeededApart, ...plugins],
    }),
  ),
  build({
    ...shared,
    entryPoints: ['lib/session/score-canaries.ts'],
    outfile: 'dist/hook-canary.cjs',
    plugins: [rarelyNeededApart],
  }),
  build({ ...shared, entryPoints: ['hooks/rare.ts'], outfile: 'dist/hook-rare.cjs', plugins: [yamlApart] }),
  build({ ...shared, entryPoints: ['yaml'], outfile: 'dist/yaml.cjs' }),
  build({ ...shared, entryPoints: ['undici'], outfile: 'dist/undici.cjs' }),
  build({ ...shared, entryPoints: ['lib/sources/download/unpackers.ts'], outfile: 'dist/unpackers.cjs' }),
  build({ ...shared, entryPoints: ['lib/report/page/render-page.ts'], outfile: 'dist/report-page.cjs' }),
]);

// The launcher has no code cache. V8 compiles a function in parentheses at once, and would otherwise parse it twice.
const eager = readFileSync(LAUNCHER, 'utf8').replace(/^(?:async )?function (\w+)\(.*?^}/gms, 'var $1 = ($&);');
writeFileSync(LAUNCHER, (await transform(eager, { format: 'cjs', target: shared.target, minify: shared.minify })).code);

// V8 keeps ASCII source at a byte a character, which makes a hook cheaper to start. esbuild escapes all but patterns.
for (const { outfile } of HOOK_BUNDLES) {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(outfile, readFileSync(outfile, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
}

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : ''}\n`;
});
writeFileSync('dist/THIRD_PARTY_LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));

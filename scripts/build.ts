// Builds dist/: the command, the hook launcher, the hook bundle, the heavy libraries and their licences.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { HOOK_SETTINGS } from './hook-settings.ts';

/** Each is built whole into a file of its own, which is loaded only when the code that imports it runs. */
const HEAVY_LIBRARIES: Record<string, string> = {
  yaml: './yaml.cjs',
  picomatch: './picomatch.cjs',
  undici: './undici.cjs',
  tar: './tar.cjs',
  yauzl: './yauzl.cjs',
  linkedom: './linkedom.cjs',
  '@observablehq/plot': './plot.cjs',
};

function sourceHash(): string {
  const files = ['hooks', 'lib', 'scripts']
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .filter((file) => /\.(?:ts|cjs)$/.test(file))
    .sort();
  const hash = createHash('sha256');
  for (const file of [...files, 'package-lock.json']) hash.update(readFileSync(file));
  return hash.digest('hex').slice(0, 12);
}

const forLibraries = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minify: !process.env.ATLAS_PROFILE,
  metafile: true,
  legalComments: 'none',
  supported: { 'dynamic-import': false },
  alias: {
    // The default entry of jsonc-parser fails to find its own parts once it is bundled.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // The build of yaml for Node prints debugging output when LOG_TOKENS or LOG_STREAM is set.
    yaml: './node_modules/yaml/browser/index.js',
    // linkedom would otherwise load whatever package of this name lies near the install. Charts are SVG.
    canvas: './node_modules/linkedom/commonjs/canvas-shim.cjs',
  },
} satisfies BuildOptions;

const forSource = {
  ...forLibraries,
  define: { SOURCE_HASH: JSON.stringify(sourceHash()) },
  plugins: [
    {
      name: 'heavy-libraries',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
          Object.hasOwn(HEAVY_LIBRARIES, path) ? { path: HEAVY_LIBRARIES[path], external: true } : undefined,
        ),
    },
  ],
} satisfies BuildOptions;

/** The two entries check Node's version, so a Node that is too old must be able to parse them. */
const FOR_OLD_NODE = { target: 'node12' };

for (const [file, text] of Object.entries(HOOK_SETTINGS)) writeFileSync(file, text);

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...forSource,
    ...FOR_OLD_NODE,
    entryPoints: ['lib/cli/start.ts'],
    outfile: 'dist/atlas.cjs',
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({ ...forSource, entryPoints: ['lib/cli/main.ts'], outfile: 'dist/atlas-main.cjs' }),
  build({ ...forSource, ...FOR_OLD_NODE, entryPoints: ['hooks/launch.ts'], outfile: 'dist/hook.cjs' }),
  build({
    ...forSource,
    entryPoints: ['hooks/main.ts'],
    outfile: 'dist/hook-main.cjs',
    // The launcher compiles this bundle itself, to use a code cache, and calls the function that results.
    banner: { js: '(function (module, require, __dirname) {' },
    footer: { js: '})' },
  }),
  ...Object.entries(HEAVY_LIBRARIES).map(([name, file]) =>
    build({ ...forLibraries, entryPoints: [name], outfile: join('dist', file) }),
  ),
]);

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : ''}\n`;
});
writeFileSync('dist/THIRD_PARTY_LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));

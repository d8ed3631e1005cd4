import { dirname, join } from 'node:path';
import { version } from '../../package.json';

declare const SOURCE_HASH: string | undefined;

export const VERSION: string = version;

/** A hash of the source. Caches are keyed by it, so that no build reads another's. */
export const BUILD_ID: string = typeof SOURCE_HASH === 'string' ? SOURCE_HASH : 'unbuilt';

/** The folder that holds `dist/`: the npm package, the plugin, or the copy in a project. They share one layout. */
export function packageRoot(): string {
  return dirname(__dirname);
}

/** The path of the `atlas` script in a copy of the package. */
export function atlasScriptIn(root: string): string {
  return join(root, 'dist', 'atlas.cjs');
}

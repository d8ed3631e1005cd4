import { dirname, join } from 'node:path';

/** The folder that holds `dist/`: the npm package, the plugin, or the copy in a project. They share one layout. */
export function packageRoot(): string {
  return dirname(__dirname);
}

/** The command's script, in any copy of the package. */
export function commandIn(root: string): string {
  return join(root, 'dist', 'atlas.cjs');
}

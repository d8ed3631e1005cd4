import { dirname } from 'node:path';

/** The folder that holds `dist/`: the npm package, the plugin, or the copy in a project. They share one layout. */
export function packageRoot(): string {
  return dirname(__dirname);
}

// The least Claude Code that we need, and what an older one lacks. The numbers are from its changelog.
import { isOlder } from '../../util/versions.ts';

/** `sandbox.credentials` came with this one. Before it, a sandboxed command can read the API key. */
export const LEAST_HOST_VERSION = '2.1.187';
/** This one was the first to load a plugin from the skills folder. `args` in a hook came earlier, with 2.1.139. */
const LOADS_OUR_PLUGIN = '2.1.157';

export function loadsOurPlugin(version: string): boolean {
  return !isOlder(version, LOADS_OUR_PLUGIN);
}

/** Why no run may use this version of the host, as a message for the user. Undefined if runs may. */
export function hostVersionProblem(version: string): string | undefined {
  if (!isOlder(version, LEAST_HOST_VERSION)) return undefined;
  return `Claude Code ${version} cannot keep your API key from the commands of a run. Update it to ${LEAST_HOST_VERSION} or later, with \`claude update\`.`;
}

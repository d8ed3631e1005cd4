// The entries of the command and the hooks run this first, on whatever Node started them.

/** `process.getBuiltinModule` came with 20.16 and 22.3, and no 21 has it. */
export const NEEDED_NODE = 'Node 20.16, or 22.3 or later';

export function isSupportedNode(version: string): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major > 22 || (major === 22 && minor >= 3) || (major === 20 && minor >= 16);
}

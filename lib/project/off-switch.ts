/** Whether ATLAS_OFF silences the hooks. hooks/if-built.cjs has the same list, because it cannot import this. */
export function isSwitchedOff(): boolean {
  return !['', '0', 'false', 'no', 'off'].includes((process.env.ATLAS_OFF ?? '').trim().toLowerCase());
}

// Stands in for the shell observer in the hook bundle that never gets a command. The parser would be half of it.
export function observeShell(): never {
  throw new Error('a shell command reached the hook bundle that has no parser');
}

import { dirname, resolve } from 'node:path';

/** The folder itself, then each folder above it. */
export function* ancestorsOf(folder: string): Generator<string> {
  for (let current = resolve(folder); ; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}

import { shortHash } from '../util/hash.ts';

/** A pain's id. It is made here so that an event can carry the id of a key that may not be stored. */
export function keyHash(kind: string, key: string): string {
  return shortHash(`${kind}\n${key}`);
}

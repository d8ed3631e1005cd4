// Seeded chance, so that a simulation gives the same figures on every machine.
import { createHash } from 'node:crypto';

/** Marsaglia's xorshift128. The seed is hashed, so that neighbouring seeds give unrelated streams. */
export function seededRandom(seed) {
  const digest = createHash('sha256').update(String(seed)).digest();
  let [x, y, z, w] = [0, 4, 8, 12].map((at) => digest.readInt32LE(at));

  /** From 0 up to, but not including, 1. */
  const next = () => {
    const mixed = x ^ (x << 11);
    x = y;
    y = z;
    z = w;
    w ^= (w >>> 19) ^ mixed ^ (mixed >>> 8);
    return (w >>> 0) / 2 ** 32;
  };

  return {
    next,
    chance: (probability) => next() < probability,
    id: () => `${Math.floor(next() * 1e9)}-${Math.floor(next() * 1e9)}`,
  };
}

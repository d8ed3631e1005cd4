// Hashes for ids and change detection, where no attacker matters and loading node:crypto would cost each hook 2 ms.
// Stored ids and committed stamps are made of them, so their results can never change.

const PRIME_A = 0x9e3779b1 | 0;
const PRIME_B = 0x85ebca77 | 0;

/** MurmurHash3's final mix. */
function avalanche(lane: number): number {
  const first = Math.imul(lane ^ (lane >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

/** Hashes the UTF-8 bytes to 52 bits, so that millions of ids fit in a Set as plain numbers. */
export function numericHash(content: string | Uint8Array): number {
  const bytes = Buffer.from(content);
  const words = new Int32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(words.buffer).set(bytes);
  let a = bytes.length;
  let b = ~bytes.length;
  for (const word of words) {
    a = Math.imul(a ^ word, PRIME_A);
    a = (a << 13) | (a >>> 19);
    b = Math.imul((b + word) | 0, PRIME_B);
    b = ((b << 17) | (b >>> 15)) ^ a;
  }
  return (avalanche(a ^ b) & 0xfffff) * 2 ** 32 + avalanche(b);
}

/** The last hex digits of `numericHash`, 13 at most. */
export function shortHash(content: string | Uint8Array, digits = 10): string {
  return numericHash(content).toString(16).padStart(13, '0').slice(-digits);
}

/** Hashes a whole file to 13 hex digits: its bytes as one number, modulo a prime, which BigInt does in native code. */
export function fingerprint(bytes: Buffer): string {
  return (BigInt(`0x1${bytes.toString('hex')}00000000000000`) % 0xe3779b97f4b7fn).toString(16).padStart(13, '0');
}

/** SHA-256 in hex, for approvals and proof of ownership. node:crypto loads on first use. */
export function contentHash(content: string | Uint8Array): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex');
}

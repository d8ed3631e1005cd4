// Loading node:crypto would take half of a hook's time budget, and these hashes need not resist an attacker.
// They are two 32-bit multiply-and-rotate lanes with MurmurHash3's final mix. Stored ids are made of them,
// so their results can never change.

const PRIME_A = 0x9e3779b1 | 0;
const PRIME_B = 0x85ebca77 | 0;

function avalanche(lane: number): number {
  const first = Math.imul(lane ^ (lane >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

/** Takes four bytes a step, which matters while the code is still being interpreted. */
function hashWords(words: Int32Array, byteLength: number): number {
  let a = byteLength;
  let b = ~byteLength;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as number;
    a = Math.imul(a ^ word, PRIME_A);
    a = (a << 13) | (a >>> 19);
    b = Math.imul((b + word) | 0, PRIME_B);
    b = ((b << 17) | (b >>> 15)) ^ a;
  }
  return (avalanche(a ^ b) & 0xfffff) * 2 ** 32 + avalanche(b);
}

const scratch = Buffer.from(new ArrayBuffer(4096));

/** Of the UTF-8 bytes. It has 52 bits, so that millions of ids fit in a Set as plain numbers. */
export function numericHash(content: string | Uint8Array): number {
  const isText = typeof content === 'string';
  const room = (isText ? 3 * content.length : content.length) + 3;
  const buffer = room <= scratch.length ? scratch : Buffer.from(new ArrayBuffer(room));
  const length = isText ? buffer.write(content) : content.length;
  if (!isText) buffer.set(content);
  buffer[length] = buffer[length + 1] = buffer[length + 2] = 0;
  return hashWords(new Int32Array(buffer.buffer, 0, (length + 3) >> 2), length);
}

/** Up to 13 hex digits. */
export function shortHash(content: string | Uint8Array, digits = 10): string {
  const hash = numericHash(content);
  const halves =
    Math.floor(hash / 2 ** 24)
      .toString(16)
      .padStart(7, '0') + (hash % 2 ** 24).toString(16).padStart(6, '0');
  return halves.slice(-digits);
}

/**
 * 13 hex digits for a whole file: its bytes as one number, modulo a prime. BigInt does that in native code, whereas
 * a long loop here would start the optimising compiler. Committed stamps are made of this, so it can never change.
 */
export function fingerprint(bytes: Buffer): string {
  return (BigInt(`0x1${bytes.toString('hex')}00000000000000`) % 0xe3779b97f4b7fn).toString(16).padStart(13, '0');
}

/** SHA-256 in hex, for what ownership or an approval hangs on. The module loads on first use. */
export function contentHash(content: string | Uint8Array): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex');
}

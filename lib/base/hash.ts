/**
 * 64-bit FNV-1a over UTF-16 code units, as a high and a low half.
 * Loading node:crypto would take half of a hook's time budget, and nothing here needs to resist an attacker.
 */
function fnv1a(text: string): [high: number, low: number] {
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (let index = 0; index < text.length; index++) {
    low = (low ^ text.charCodeAt(index)) >>> 0;
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return [high, low];
}

/** 52 bits, so that millions of ids fit in a Set as plain numbers. */
export function numericHash(text: string): number {
  const [high, low] = fnv1a(text);
  return (high & 0xfffff) * 2 ** 32 + ((low ^ high) >>> 0);
}

/** Up to 13 hex digits. Stored ids are made of this, so its result can never change. */
export function shortHash(text: string, digits = 10): string {
  return numericHash(text).toString(16).padStart(13, '0').slice(-digits);
}

/** SHA-256 in hex, for contents. The module loads on first use. */
export function contentHash(content: string | Uint8Array): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex');
}

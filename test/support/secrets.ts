/** Made-up credentials in the places where people put them. Prefixes are joined here so that no scanner takes them for real. */
export const PLANTED = [
  ['sk-ant', 'oat01-Zx9Qw8Er7Ty6Ui5Op4As3Df2', (secret) => secret, '-'],
  ['ghp', 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8', (secret) => `"${secret}"`, '_'],
  ['ctx7sk', '0a1b2c3d-4e5f-6a7b', (secret) => secret, '-'],
  ['AKIA', 'ABCDEFGH12345678', (secret) => secret, ''],
  ['9f8e7d6c5b4a39281706', 'f5e4d3c2b1a098765432', (secret) => secret, ''],
  ['plain', 'horsebattery', (secret) => `DB_PASSWORD=${secret}`, ''],
  ['spaced', 'out words', (secret) => `--password '${secret}'`, ' '],
  ['url', 'p4ssword', (secret) => `postgres://app:${secret}@db/x`, ''],
  ['opaque', 'bearervalue', (secret) => `'Authorization: Bearer ${secret}'`, ''],
  ['json', 'keyvalue', (secret) => `'{"apiKey": "${secret}"}'`, ''],
  ['basic', 'authsesame', (secret) => `x -u admin:${secret}`, ''],
].map(([start, rest, place, joint]) => ({ secret: rest, text: place(start + joint + rest) }));

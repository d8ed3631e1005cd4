import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact, SECRET_FINDERS, toStorableText } from '../../lib/util/redact.ts';
import { anyOf } from '../../lib/util/text.ts';
import { PLANTED, SECRETS_IN_COMMANDS, SECRETS_IN_PROSE } from '../support/secrets.ts';

const PLACES = [...SECRETS_IN_COMMANDS, ...SECRETS_IN_PROSE];

test.each(PLACES)('hides the secret in $text, wherever the text is cut', ({ secret, text }) => {
  const redacted = redact(text);
  expect(redacted).not.toContain(secret);
  expect(redact(redacted)).toBe(redacted);
  expect(redact(text.replaceAll('\n', '\r\n'))).not.toContain(secret);
  for (let limit = 1; limit <= text.length; limit++)
    expect(toStorableText(text, limit)).not.toContain(secret.slice(0, 4));
});

// `redact` skips a finder on text without its cues, so a pattern that could match there would leak.
test('no finder finds a secret in text that lacks its cues', () => {
  const texts = [...PLACES, ...PLANTED].map(({ text }) => text);
  for (const { cues, find } of SECRET_FINDERS) {
    const anyCue = new RegExp(anyOf(cues), 'gi');
    const withoutCues = texts.flatMap((text) => [text.replace(anyCue, 'zz'), text.replace(anyCue, '')]);
    const leaks = withoutCues.filter((text) => text.search(anyCue) === -1 && find(text).length > 0);
    expect(leaks, `the finder for ${cues.join(', ')}`).toEqual([]);
  }
});

test.each([
  ['{"password": 4747}', '{"password": [redacted]}'],
  ['pin: 4747', 'pin: [redacted]'],
  ["DB_PASSWORD='$x' make", 'DB_PASSWORD=[redacted] make'],
  ['echo x | sudo -S make', 'echo [redacted] | sudo -S make'],
  ['curl "h/a?key=x&page=2"', 'curl "h/a?key=[redacted]&page=2"'],
  ['curl -H "Authorization: Bearer x" h', 'curl -H "Authorization: Bearer [redacted]" h'],
  [`htpasswd -b ${'a'.repeat(60)} me x`, `htpasswd -b ${'a'.repeat(60)} me [redacted]`],
  ['sshpass -p x ssh -p 22 db && mkdir -p a', 'sshpass -p [redacted] ssh -p 22 db && mkdir -p a'],
])('hides no more than the secret in %s', (text, redacted) => expect(redact(text)).toBe(redacted));

test.each([
  'mkdir -p src/login',
  'docker run -p 80:80 -u 1000:1000 nginx',
  'docker run --name mysql -p 3306:3306 mysql',
  'sort --key=2 a.txt',
  'run --max-tokens 104k',
  'date -u +%H:%M',
  'grep password src/',
  'grep -rn token lib2',
  'grep -rn "password:" src',
  'cd $PWD',
  'curl -H "Authorization: Bearer $TOKEN" localhost:3000',
  'deploy --token "${TOKEN}" --password-file secrets.txt',
  'echo "$TOKEN" | docker login --password-stdin registry.example',
  'gh auth login --with-token < token.txt',
  'TOKEN=$(gh auth token) make',
  'token: ${{ secrets.TOKEN }}',
  'curl http://localhost:5173/@vite/client',
  'npm install old@npm:new@latest',
  'git clone git@example.test:team/app.git',
  '{"max_tokens": 4096, "key": "name"}',
  'the password is hashed with bcrypt',
  'the password for the staging db is in the vault',
  'passwords are hashed, so use token counts for the limit',
  'the key is to run the tests first',
  'a pain is identified by its key',
  'curl http://localhost:3000/users/a@b.test',
  'journalctl -u app -p err',
  'ps -u me -p 123',
  'mysql --skip-password app',
  'auth:\n  user: me',
  'no, wrong key, use user_id',
  "no, don't log the token, use request_id",
])('leaves %s alone', (text) => expect(redact(text)).toBe(text));

test('a secret is hidden though the text before it shrinks, or colours split its name', () => {
  const shrinking = fc.integer({ min: 900, max: 2300 }).map((length) => ' '.repeat(length));
  fc.assert(
    fc.property(
      shrinking,
      (blank) => !toStorableText(`a${blank}postgres://app:${'quokka'.repeat(9)}@db`, 200).includes('quo'),
    ),
    { seed: 1, numRuns: 300 },
  );
  expect(toStorableText('\x1b[1mpassword\x1b[0m=quokka', 200)).toBe('password=[redacted]');
});

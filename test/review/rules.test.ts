import { expect, test } from 'vitest';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { apiAddressOf } from '../../lib/review/api-address.ts';
import { whoSignedOff } from '../../lib/review/sign-off.ts';
import { tokenFor } from '../../lib/review/token.ts';
import { UserError } from '../../lib/util/errors.ts';
import { useVariables } from './proposing.ts';

const approval = { reviewer: 'ada', verdict: 'approved', body: 'Fine.\r\n`auto-skill: APPROVE`.', commit: 'new' };
const signer = (changes) =>
  whoSignedOff(
    changes.map((change) => ({ ...approval, ...change })),
    { head: 'new', author: 'Bot', approvers: ['bot', 'ada'] },
  );

test('an approval stands through remarks, and after an earlier change request', () => {
  expect(signer([{ verdict: 'changes-requested' }, {}, { verdict: 'remark' }])).toBe('ada');
});

test.each([
  ['a stranger', [{ reviewer: 'adam' }]],
  ['the author', [{ reviewer: 'bot' }]],
  ['an older commit', [{ commit: 'old' }]],
  ['a dismissed review', [{}, { verdict: 'dismissed' }]],
  ['a comment', [{ verdict: 'remark' }]],
  ['a later change request', [{}, { verdict: 'changes-requested' }]],
  ['another case', [{ body: 'auto-skill: approve' }]],
  ['a longer word', [{ body: 'auto-skill: APPROVED, no-auto-skill: APPROVE' }]],
  ['a quotation', [{ body: '> Reply auto-skill: APPROVE\n\nNot yet.' }]],
])('%s does not sign off', (_, changes) => {
  expect(signer(changes)).toBeUndefined();
});

// These addresses are only parsed.
const apiOf = (remote, kind, url = '') => apiAddressOf(remote, { ...defaultConfig().forge, kind, url }).api;

test.each([
  ['git@github.com:o/r.git', 'github', '', 'https://api.github.com'],
  ['https://me:word@code.test/o/r', 'github', '', 'https://code.test/api/v3'],
  ['http://code.test:3000/git/o/r.git/', 'forgejo', '', 'http://code.test:3000/git/api/v1'],
  ['ssh://git@code.test:2222/o/r.git', 'gitea', 'https://code.test:3000/api/v1/', 'https://code.test:3000/api/v1'],
])('finds the API of %s', (remote, kind, url, api) => {
  expect(apiOf(remote, kind, url)).toBe(api);
});

test.each([
  ['https://code.test/o/r', 'https://other.test'],
  ['https://code.test/o/r', 'https://code.test.other.test'],
  ['https://code.test/o/r', 'https://code.test:8443'],
  ['https://code.test/o/r', 'http://code.test'],
  ['git@code.test:o/r', 'http://code.test'],
  ['/srv/o/r.git', 'https://code.test'],
])('the token for %s does not go to %s', (remote, url) => {
  expect(() => apiOf(remote, 'gitea', url)).toThrow(UserError);
});

test("takes our own variable first, and never another kind's", () => {
  useVariables({ GH_TOKEN: 'of-github' });
  expect(tokenFor('github').value).toBe('of-github');
  expect(() => tokenFor('forgejo')).toThrow('Set ATLAS_FORGE_TOKEN or FORGEJO_TOKEN');
  useVariables({ ATLAS_FORGE_TOKEN: 'ours\n' });
  expect(tokenFor('github').value).toBe('ours');
});

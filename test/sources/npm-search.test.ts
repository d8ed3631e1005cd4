import { expect, test } from 'vitest';
import { npmSearch } from '../../lib/sources/providers/npm-search.ts';

test.each([
  ['pdf forms', ['pdf forms']],
  [`${'word '.repeat(12)}last extra`, [`${'word '.repeat(12)}last`]],
  ['x'.repeat(100), ['x'.repeat(64)]],
  ['r', []],
])("npm's search is sent 2 to 64 characters of %j, as the approval says", async (text, expected) => {
  const sent = [];
  const client = { notes: new Set(), url: (_, query) => sent.push(query.text), json: async () => ({ objects: [] }) };
  await npmSearch.search(client, { text });
  expect(sent).toEqual(expected);
  for (const words of sent) expect(npmSearch.sends([{ text }])).toContain(`\`${words}\``);
});

// Small skills with one oddity each, most of them seen in public collections.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/in-sandbox.ts';

const SAMPLES = join(process.env.ATLAS_TEST_DATA, 'skill-samples');
/** The line of each one's first finding, and the words that name its cause. */
const EXPECTED = {
  'bad-indent': [6, 'indentation'],
  'block-description': [],
  bom: [],
  crlf: [],
  'frontmatter-not-first': [2, 'not first'],
  'hash-cuts-description': [3, 'comment'],
  'inline-dash-list': [4, 'list on the next line'],
  'js-frontmatter': [1, 'never run'],
  'list-description': [3, 'as a list'],
  'long-description': [3, '1,024'],
  'lowercase-filename': [1, 'Rename'],
  'name-differs': [2, "not its folder's"],
  'nested-brackets': [4, 'double quotes'],
  'no-frontmatter': [1, 'no frontmatter'],
  'no-name': [1, 'no name'],
  'one-bracket-hint': [],
  outer: [1, 'inside another'],
  plain: [],
  'two-bracket-hint': [4, 'double quotes'],
  'unclosed-quote': [3, 'Close the quote'],
  'unknown-keys-and-types': [5, 'metadata'],
  'unquoted-colon': [3, 'double quotes'],
};

test.each(readdirSync(SAMPLES).filter((name) => !name.includes('.')))('the sample %s', async (name) => {
  const [line, cause] = EXPECTED[name];
  const [first] = (await sandbox().json(['skills', 'lint', join(SAMPLES, name)])).skills[0].findings;
  expect(first?.line).toBe(line);
  if (cause) expect(`${first.problem} ${first.fix}`).toContain(cause);
});

import { describe, expect, test } from 'vitest';
import { bash, bashFails, failing } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { typeApproval } from '../support/sessions.ts';

const TERMS = ['alpha', 'beta', 'gamma', 'delta'];
const OUTAGES = {
  'ripgrep crashes': ['ripgrep', (term) => bashFails(`rg ${term} src`, 'Segmentation fault', 139)],
  'ripgrep is not there': ['ripgrep', (term) => bashFails(`rg ${term} src`, 'bash: rg: command not found', 127)],
  'ripgrep will not start': [
    'ripgrep',
    (term) =>
      bashFails(`rg ${term} src`, 'bash: line 1: /usr/bin/rg: cannot execute binary file: Exec format error', 126),
  ],
  'the Grep tool cannot start it': ['ripgrep', (pattern) => failing('Grep', { pattern }, 'spawn rg ENOENT')],
  'an MCP server errors': [
    /docs/,
    (query) => failing('mcp__docs__search', { query }, 'MCP error -32000: Connection closed'),
  ],
  'web search times out': ['web-search', (query) => failing('WebSearch', { query }, 'Request timed out')],
  'web search errors': ['web-search', (query) => failing('WebSearch', { query }, 'API Error: 503')],
};

async function down() {
  const box = await sandbox().init();
  await box.deliver(TERMS.map(OUTAGES['ripgrep crashes'][1]));
  return { box, options: (await box.json(['diagnose'])).diagnoses[0].options };
}

describe('L4', () => {
  test.each(Object.keys(OUTAGES))('when %s, a diagnosis is written and the user is told once', async (name) => {
    const [channel, search] = OUTAGES[name];
    const box = await sandbox().init();
    await box.deliver(TERMS.slice(0, 2).map(search));
    expect((await box.json(['diagnose'])).diagnoses).toEqual([]);
    const replies = await box.deliver([...TERMS.slice(2).map(search), 'SessionStart']);
    expect(replies.filter(({ systemMessage }) => systemMessage?.includes('/atlas diagnose'))).toHaveLength(1);
    expect((await box.json(['diagnose'])).diagnoses).toMatchObject([
      { channel: expect.stringMatching(channel), queries: TERMS, blastRadius: { failedSearches: 4, sessions: 1 } },
    ]);
    expect((await box.atlas(['diagnose'])).stdout).toMatch(
      /Queries affected[\s\S]*Blast radius[\s\S]*Evidence[\s\S]*Options/,
    );
  });

  test('a program that is missing once is only a bad command', async () => {
    const box = await sandbox().init();
    await box.deliver([OUTAGES['ripgrep is not there'][1]('alpha'), bash('grep -rn alpha src', 'src/auth.ts:1:alpha')]);
    expect((await box.json(['status'])).pains).toMatchObject([{ kind: 'bad-command', key: 'rg' }]);
  });

  test('a source line that quotes such an error is a hit', async () => {
    const box = await sandbox().init();
    await box.deliver([bash('rg execute notes', 'notes/a.md:3: rg: cannot execute binary file')]);
    expect(box.history()).toMatchObject([{ outcome: 'hit' }]);
  });

  test('a rule cannot stand in for the recovery', async () => {
    const { box } = await down();
    const [{ pain }] = (await box.json(['diagnose'])).diagnoses;
    expect((await box.atlas(['heal', pain, '--rule', 'When searching code, use grep, never rg'])).stderr).toContain(
      'diagnose',
    );
  });

  test('the outage is over once the channel answers', async () => {
    const { box } = await down();
    await box.deliver([bash('rg login src', 'src/auth.ts:1:login')]);
    expect((await box.atlas(['diagnose'])).stdout).toBe('No search channel is down.\n');
  });

  test('only the option that the user typed in an interactive session is approved', async () => {
    const { box, options } = await down();
    const approved = async () => (await box.json(['diagnose', '--approved'])).diagnoses[0].options.map(({ id }) => id);
    expect(await box.atlas(['approve', options[0].id])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Only you/),
    });
    expect(await typeApproval(box, options[0].id, 'sdk-cli')).toContain('not interactive');
    expect(await typeApproval(box, '0123456789')).toContain('no request has that id');
    expect([await approved(), (await box.atlas(['diagnose', '--approved'])).status]).toEqual([[], 1]);
    expect(await typeApproval(box, options[1].id)).toContain('the user approved');
    expect([await approved(), (await box.atlas(['diagnose', '--approved'])).status]).toEqual([[options[1].id], 0]);
    await typeApproval(box, options[0].id);
    expect(await approved()).toEqual([options[0].id]);
  });

  test('an approval does not carry over to changed content, or to the next outage', async () => {
    const { box, options } = await down();
    const file = `.git/spiral-atlas/requests/${options[0].id}.json`;
    box.write(file, box.read(file).replace('Search with', 'Delete with'));
    expect(await typeApproval(box, options[0].id)).toContain('nothing was approved');
    await typeApproval(box, options[1].id);
    await box.deliver([bash('rg login src', 'src/auth.ts:1:login')]);
    await box.deliver(TERMS.map(OUTAGES['ripgrep crashes'][1]), { session: 'later' });
    expect((await box.json(['diagnose'])).diagnoses).toHaveLength(1);
    expect((await box.atlas(['diagnose', '--approved'])).status).toBe(1);
  });
});

// Publishing a skill, with the built command, the real `claude` and a real Gitea.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { approving } from '../../support/approving.ts';
import { claude, runHost } from '../../support/claude.ts';
import { callApi } from '../../support/git-host-site.ts';
import { hasGitea, useGitea } from '../../support/gitea.ts';
import { BRANCH, graduate, graduations, personal, verify } from '../../support/graduating.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { DESCRIPTION, stored, withSkills } from '../../support/skills.ts';

const gitea = useGitea();

function emptyCatalog(box, ...flags) {
  const catalog = join(box.base, 'team skills');
  box.git('init', '-q', '-b', 'trunk', ...flags, catalog);
  return { catalog, git: (...args) => box.git('-C', catalog, ...args) };
}

describe('a graduated skill', { timeout: 240_000 }, () => {
  it('is added by its slug elsewhere, and nothing private reaches the catalog', async () => {
    const box = await withSkills({
      notes:
        '---\nname: notes\n# SESSION-COMMENT\ndescription: DESC\nmetadata:\n  version: 1.10\n  pain: SESSION-PAIN\n---\n\nRun sort.sh.\n'.replace(
          'DESC',
          DESCRIPTION,
        ),
    });
    const planted = {
      'evals/one/prompt.md': 'SESSION-CASE',
      '.atlas-training.json': 'SESSION-RECORD',
      'telemetry/loads.jsonl': 'SESSION-LOAD',
      '.env': 'DB_PASSWORD=SESSION-PASSWORD',
      'deploy.pem': 'SESSION-KEY',
    };
    for (const [path, text] of Object.entries(planted)) box.write(`.atlas/skills/notes/${path}`, text);
    box.write('.atlas/skills/notes/sort.sh', 'sort "$1"\n', 0o755);
    await verify(box);
    expect(box.read(stored('notes'))).toContain('SESSION-EVIDENCE');
    const { catalog, git } = emptyCatalog(box, '--bare');
    const command = graduate(catalog, '--licence', 'MIT');

    expect(await box.json([...command, '--dry-run'])).toMatchObject({
      state: 'previewed',
      files: ['SKILL.md', 'sort.sh'],
    });
    expect((await box.atlas(command)).status).toBe(2);
    expect(git('for-each-ref')).toBe('');
    expect(await approving(box, command)).toMatchObject({ status: 0, stderr: '' });
    expect(git('ls-tree', 'trunk')).toBe('');
    expect(git('ls-tree', BRANCH, 'skills/notes/sort.sh')).toMatch(/^100755/);
    const objects = git('cat-file', '--batch-all-objects', '--batch');
    expect(objects).toContain('version: 1.10');
    expect(objects).not.toMatch(/SESSION-|atlas-test-|verified/);
    expect(graduations(box)).toHaveLength(1);
    expect(box.read('.atlas/decisions.jsonl')).not.toContain(box.base);

    const other = await withSkills();
    other.write(
      '.atlas/config.yaml',
      `sources:\n  catalogs: [${JSON.stringify(sandbox().root)}, ${JSON.stringify(catalog)}]\n`,
    );
    expect((await other.atlas(['skills', 'add', 'notes'])).stderr).toContain('notes is not listed in');
    git('branch', '-f', 'trunk', BRANCH);
    expect(await other.json(['skills', 'add', 'notes'])).toMatchObject({
      decisions: [{ to: 'draft' }],
      origin: { licence: 'MIT', commit: git('rev-parse', 'trunk').trim() },
    });
    expect((await other.atlas(['skills', 'promote', 'notes'])).status).toBe(0);
    expect((await claude(other, ['Done.'])).requests[0].text).toContain(`notes: ${DESCRIPTION}`);
    expect((await box.json(command)).state).toBe('listed');
  });

  it('is installed by the host from a catalog that began empty', async () => {
    const box = await personal(await withSkills());
    const { catalog, git } = emptyCatalog(box);
    expect((await approving(box, graduate(catalog))).stderr).toBe('');
    git('merge', '-q', BRANCH);
    const user = sandbox();
    // Whatever the host's plugin commands look up by themselves ends at this proxy.
    const proxy = createServer((socket) => socket.destroy());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    Object.assign(user.env, { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: '127.0.0.1' });
    expect((await runHost(user, ['plugin', 'validate', catalog])).stdout).toMatch(/Validation passed\s*$/);
    await runHost(user, ['plugin', 'marketplace', 'add', catalog]);
    await runHost(user, ['plugin', 'install', 'notes@team-skills-catalog']);
    expect((await claude(user, ['Done.'])).requests[0].text).toContain(`notes: ${DESCRIPTION}`);
  });

  it.skipIf(!hasGitea)('is one pull request on Gitea after two runs', async () => {
    const box = await withSkills();
    const site = await gitea.repository(box);
    for (const body of ['First.', 'Second.'])
      expect((await approving(await personal(box, { body }), graduate(site.url, '--forge', 'gitea'))).stderr).toBe('');
    expect(await site.pulls()).toMatchObject([{ state: 'open', head: { ref: BRANCH } }]);

    const other = await withSkills();
    const add = ['skills', 'add', 'notes', '--catalog', site.url, '--ref', BRANCH];
    expect((await other.run(add)).status).toBe(2);
    await approving(other, add);
    expect(other.read(stored('notes'))).toContain('Second.');

    const { origin } = new URL(site.url);
    await callApi(`${origin}/api/v1/user/repos`, site.tokens.bot, 'POST', { name: 'empty' });
    const opened = await approving(box, graduate(`${origin}/bot/empty.git`, '--forge', 'gitea'));
    expect(opened.stdout + opened.stderr).toContain('/bot/empty/pulls/1');
  });
});

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { approving, askedIn } from '../support/approving.ts';
import { githubRepository } from '../support/github.ts';
import { BRANCH, graduate, graduations, MIT, personal, record, verify } from '../support/graduating.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { loopback } from '../support/loopback.ts';
import { PLANTED } from '../support/secrets.ts';
import { typeApproval } from '../support/sessions.ts';
import { ENTRY, skillText, stored, withSkills } from '../support/skills.ts';

const LIST = '.claude-plugin/marketplace.json';

describe('a graduated skill', () => {
  it("keeps the catalog's formatting, refreshes one branch, and is checked against its hash", async () => {
    const box = await personal(await withSkills());
    const start =
      '{\n\t"name": "ours", "owner": {"name": "Us"},\n\t"plugins": [\n\t\t{ "name":"old",  "source":"./old" }';
    const licence = 'Permission is hereby granted, free of charge, to deal without restriction.';
    const catalog = sandbox({ [LIST]: `${start}\n\t]\n}\n`, LICENSE: licence });
    await approving(box, graduate(catalog.root));
    const first = catalog.git('rev-parse', BRANCH).trim();
    expect((await box.json(graduate(catalog.root))).pull.head).toBe(first);
    expect(graduations(box)).toHaveLength(1);
    catalog.git('merge', '-q', BRANCH);

    for (const body of ['Second.', 'Third.']) {
      await personal(box, { body });
      const asked = await box.atlas(graduate(catalog.root));
      expect(asked.status).toBe(2);
      await typeApproval(box, askedIn(asked));
      expect((await box.atlas(graduate(catalog.root))).stderr).toBe('');
    }
    expect(catalog.git('rev-list', '--count', `main..${BRANCH}`).trim()).toBe('1');
    expect(catalog.git('diff', '--numstat', 'main', BRANCH, '--', LIST)).toMatch(/^1\t1\t/);
    catalog.git('merge', '-q', BRANCH);
    expect(catalog.read(LIST).startsWith(start)).toBe(true);

    const other = await withSkills();
    const add = ['skills', 'add', 'notes', '--catalog', catalog.root];
    expect((await other.atlas(add)).stderr).toBe('');
    expect(other.read('.atlas/skills/notes/LICENSE')).toBe(licence);
    catalog.write('skills/notes/SKILL.md', skillText('notes', { ...MIT, body: 'Altered.' }));
    catalog.commit();
    expect((await other.atlas(add)).stderr).toContain('not the ones whose hash the catalog records');
    expect(other.read(stored('notes'))).toContain('Third.');
  });

  it('is found by resolve, and arrives with its validation prompt', async () => {
    const box = await verify(await withSkills({ notes: { ...MIT, status: 'experimental' } }));
    const catalog = sandbox();
    const preview = async (...flags) => (await box.atlas(graduate(catalog.root, '--dry-run', ...flags))).stdout;
    expect(await preview()).toMatch(/validation prompt is sent too.*`Tidy the notes for 2\.1`/);
    expect(await preview('--validation-prompt', 'Other: one')).toContain('validation-prompt: "Other: one"');
    await approving(box, graduate(catalog.root));
    catalog.git('merge', '-q', BRANCH);

    const other = await withSkills();
    other.write('.atlas/config.yaml', `sources:\n  catalogs: [./gone, ${JSON.stringify(catalog.root)}]\n`);
    const { needs, sources } = await other.json(['skills', 'resolve', 'release', 'notes', '--source', 'catalog']);
    expect(sources.map(({ state }) => state)).toEqual(['failed', 'answered']);
    expect(needs[0].trusted).toMatchObject({ source: 'catalog', name: 'notes', trust: 'listed' });
    const add = ['skills', 'add', needs[0].trusted.id];
    expect((await other.atlas(add)).stdout).toContain('run `atlas skills promote notes`.');
    expect((await other.atlas(['skills', 'promote', 'notes'])).status).toBe(0);
    catalog.write('skills/notes/SKILL.md', skillText('notes', { ...MIT, body: 'Altered.' }));
    catalog.commit();
    expect((await other.atlas(add)).stderr).toContain('not the ones whose hash the catalog records');
  });

  it('is not looked for in a remote catalog before the user approves', async () => {
    const box = await withSkills();
    const site = await loopback(() => undefined);
    box.write('.atlas/config.yaml', `sources:\n  catalogs: ["${site.url}/catalog.git"]\n`);
    const resolve = ['skills', 'resolve', 'secretword', '--source', 'catalog'];
    const asked = await box.json(resolve);
    expect([asked.sources[0].state, site.requests]).toEqual(['not-approved', []]);
    await typeApproval(box, asked.refused[0].id);
    expect((await box.json(resolve)).sources[0].state).toBe('failed');
    expect(site.requests).not.toEqual([]);
    expect(JSON.stringify(site.requests)).not.toContain('secretword');
  });

  it("is proposed again after a keeper's commit on its branch was squashed", async () => {
    const box = await personal(await withSkills());
    const catalog = sandbox();
    await approving(box, graduate(catalog.root));
    catalog.git('switch', '-q', BRANCH);
    catalog.write('skills/notes/README.md', 'From the keeper.');
    catalog.git('add', '-A');
    catalog.git('commit', '-qm', 'Explain', '--author', 'Keeper <keeper@example.test>');
    catalog.git('switch', '-q', 'main');
    catalog.git('merge', '-q', '--squash', BRANCH);
    catalog.commit();
    await personal(box, { body: 'Second.' });
    expect((await approving(box, graduate(catalog.root))).stderr).toBe('');
    expect(catalog.git('show', `${BRANCH}:skills/notes/SKILL.md`)).toContain('Second.');
  });

  it('is one pull request on GitHub, which is not opened again once it is closed', async () => {
    const box = await withSkills();
    const site = await githubRepository(box);
    const propose = () => approving(box, graduate(site.url, '--forge', 'github'));
    for (const body of ['First.', 'Second.']) {
      await personal(box, { body });
      expect(await propose()).toMatchObject({ stderr: '', stdout: expect.stringContaining('/bot/project/pull/1') });
    }
    await site.api('PATCH', '/pulls/1', { state: 'closed' });
    expect(await propose()).toMatchObject({ status: 2, stderr: expect.stringContaining('pull/1 was closed') });
    await personal(box, { body: 'Third.' });
    await propose();
    expect(await site.pulls()).toMatchObject([{ state: 'closed' }, { state: 'open', head: { ref: BRANCH } }]);
    expect(graduations(box)).toHaveLength(3);
    await site.api('PUT', '/pulls/2/merge', {});
    expect((await propose()).stdout).toContain('holds this revision already');
  });
});

describe('graduation is refused', () => {
  const said = async (box, ...flags) => {
    const { status, stdout, stderr } = await box.atlas(graduate(box.root, '--dry-run', ...flags));
    return status === 0 ? 'ready' : stdout + stderr;
  };

  it('until a stored skill is verified at this content', async () => {
    const box = await withSkills({ notes: { ...MIT, status: 'verified' } });
    expect(await said(box)).toContain('No promotion stands behind its status');
    box.write(stored('notes'), skillText('notes', { ...MIT, status: 'experimental' }));
    expect(await said(box)).toContain('It is experimental, not verified');
    expect(await said(await verify(box))).toBe('ready');
    await record(box, 'fail');
    expect(await said(box)).toContain('The last run of this content failed');
    box.write(stored('notes'), box.read(stored('notes')).replace('by kind', 'by date'));
    expect(await said(box)).toContain('It has changed since it was verified');
  });

  it('without a run, a clean lint or a licence, and with a secret', async () => {
    const box = await withSkills();
    expect(await said(box)).toContain('Neither this project nor your personal skills');
    box.write('.claude/skills/notes/SKILL.md', skillText('notes', { body: 'See [more](gone.md).' }));
    expect(await said(box)).toMatch(/gone\.md.*No successful run/s);
    box.write('.claude/skills/notes/SKILL.md', skillText('notes', { body: `Use ${PLANTED[5].text}` }));
    await record(box);
    expect(await said(box)).toMatch(/It has no licence.*SKILL\.md:6 looks like a secret/s);
    expect(await said(box, '--licence', 'Proprietary')).toContain('forbids copies');
    expect(await said(box, '--licence', 'MIT', '--not-secret', 'SKILL.md:6')).toBe('ready');
    expect(await said(box, '--forge', 'gitea')).toContain('A local repository has no pull requests');
  });

  it('for a deprecated skill', async () => {
    expect(await said(await withSkills({ notes: { ...MIT, status: 'deprecated' } }))).toContain('it is deprecated');
  });

  it('without a token, or with a login in the address, before anything is sent', async () => {
    const box = await personal(await withSkills());
    const site = await githubRepository(box);
    const refusal = async (to, ...flags) => {
      const { status, stderr } = await box.atlas(graduate(to, ...flags), { env: { ATLAS_FORGE_TOKEN: ' ' } });
      return status === 2 ? stderr : '';
    };
    expect(await refusal(site.url, '--forge', 'github')).toContain('needs a token');
    for (const to of [
      site.url.replace('//', '//bot:made-up@'),
      site.url.replace('//', '//made-up@'),
      `${site.url}?t=made-up`,
    ])
      expect(await refusal(to)).toMatch(/^atlas: Give the catalog's address with no login or query(?!.*made-up)/s);
    expect(site.requests).toEqual([]);
  });

  it.each(['skills', 'skills/notes', '.claude-plugin', LIST])("where the catalog's %s is a link", async (path) => {
    const box = await personal(await withSkills());
    const catalog = sandbox();
    catalog.folder(join(path, '..'));
    symlinkSync(catalog.folder('../elsewhere'), catalog.path(path));
    catalog.commit();
    expect((await approving(box, graduate(catalog.root))).stderr).toContain(`${path} is a link`);
    expect([catalog.git('branch', '--list', BRANCH), catalog.snapshot(catalog.path('../elsewhere'))]).toEqual(['', {}]);
  });

  it('for an outside skill and its patch', async () => {
    const box = await withSkills();
    await box.atlas(['skills', 'add', sandbox({ 'SKILL.md': skillText('notes', MIT) }).root]);
    expect(await said(box)).toContain('it is an outside skill');
    await box.atlas(['skills', 'patch', 'notes', ...ENTRY], { input: 'Sort them.' });
    expect((await box.atlas(['skills', 'graduate', 'notes-patch', '--to', box.root])).stderr).toContain(
      'it is a patch',
    );
  });

  it("where the catalog's name or branch is somebody else's", async () => {
    const box = await personal(await withSkills());
    const catalog = sandbox({ [LIST]: '{"plugins": [{"name": "notes", "source": "./theirs"}]}' });
    expect((await approving(box, graduate(catalog.root))).stderr).toContain('The catalog has another notes');
    catalog.git('branch', BRANCH, catalog.git('commit-tree', 'HEAD^{tree}', '-m', 'theirs').trim());
    catalog.write(LIST, '{"plugins": []}');
    catalog.commit();
    expect((await box.atlas(graduate(catalog.root))).stderr).toContain("holds somebody else's work");
    expect(graduations(box)).toEqual([]);
  });
});

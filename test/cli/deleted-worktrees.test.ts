import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, read, readMissing, transcriptLines } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { slashed } from '../support/system.ts';

const OURS = ['billing/invoice.ts', 'billing/tax.ts', 'cart/basket.ts', 'cart/coupon.ts', 'cart/totals.ts'];
const THEIRS = ['game/board.ts', 'game/rules.ts', 'game/score.ts'];
const COMMON = ['package.json', 'README.md', 'src/index.ts'];

let count = 0;

function shop() {
  const box = sandbox(Object.fromEntries([...OURS, ...COMMON].map((path) => [path, ''])), 'shop');
  /** A session in a checkout that is gone. It reads the files, and then looks for one that is not there. */
  const session = (folder, { files = [], branch = undefined, start = '.', steps = [] } = {}) => {
    const root = join(box.base, folder);
    const [id, cwd] = [`s${++count}`, join(root, start)];
    const all = [...files.map((path) => read(join(root, path))), ...steps, readMissing(join(root, 'lib/gone.ts'))];
    const lines = transcriptLines(all, { session: id, cwd }).map((line) =>
      JSON.stringify({ ...line, gitBranch: branch }),
    );
    box.write(box.transcriptPath(id, cwd), `${lines.join('\n')}\n`);
  };
  const found = async (...flags) => {
    const { sessions, pains, likelyFolders } = await box.json(['scan', ...flags]);
    const likely = likelyFolders.map(({ folder }) => slashed(folder.slice(box.base.length + 1)));
    return { sessions, keys: pains.map(({ key }) => key), likely };
  };
  return { box, session, found };
}

const recognised = (sessions) => ({ sessions, keys: ['lib/gone.ts'], likely: [] });

test('git still lists a worktree whose folder was deleted, and a subfolder of it is no root', async () => {
  const { box, session, found } = shop();
  box.git('worktree', 'add', '-q', '../tree');
  rmSync(box.path('../tree'), { recursive: true });
  session('tree', { start: 'cart' });
  expect(await found()).toEqual(recognised(1));
});

test('below the checkout, files tell a worktree from a subfolder and from another repository', async () => {
  const { box, session, found } = shop();
  session('shop/wt-tax', { files: OURS });
  session('shop/.worktrees/me/tax', { files: OURS, start: 'cart' });
  session('shop', { start: 'removed' });
  session('shop/deleted-clone', { files: THEIRS });
  box.git('init', '-q', 'nested');
  session('shop/nested');
  expect(await found()).toEqual(recognised(3));
});

test('a branch counts with files, whether it is there or only in the reflog or a merge', async () => {
  const { box, session, found } = shop();
  box.git('branch', 'live');
  box.git('checkout', '-qb', 'left');
  box.git('checkout', '-q', 'main');
  box.git('branch', '-D', 'left');
  const merge = box.git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', 'work').trim();
  box.git('merge', '--no-ff', '-m', 'Merge pull request #4 from me/fix/tax', merge);
  for (const branch of ['live', 'left', 'fix/tax'])
    session(`elsewhere/${count}`, { branch, files: OURS, start: branch === 'left' ? 'cart' : '.' });
  expect(await found()).toEqual(recognised(3));
});

test('a commit that the session made counts, and vouches for a later session on that branch there', async () => {
  const { box, session, found } = shop();
  box.git('branch', 'tax');
  const commit = (hash) => [bash('git commit -m work', `[main ${hash}] work`)];
  session('renamed', { files: ['billing/tax.ts'], steps: commit(box.git('rev-parse', '--short', 'HEAD').trim()) });
  session('renamed', { branch: 'tax' });
  session('other', { files: ['billing/tax.ts'], steps: commit('1234abc') });
  expect(await found()).toEqual(recognised(2));
});

test("a tool's folder of this repository's worktrees counts with files, and then without", async () => {
  const { box, session, found } = shop();
  session('tool/workspaces/shop/oslo');
  expect(await found()).toEqual({ sessions: 0, keys: [], likely: ['tool/workspaces/shop/oslo'] });
  session('tool/workspaces/shop/lima', { files: OURS.slice(0, 2) });
  box.write('../tool/workspaces/shop/lima/.context/notes.md', '');
  expect(await found()).toEqual(recognised(2));
  // A second repository of the same name has used the folder too.
  session('tool/workspaces/shop/rome', { files: THEIRS });
  expect(await found()).toMatchObject({ sessions: 1, likely: ['tool/workspaces/shop/oslo'] });
});

test('a neighbour of a known worktree counts with many files, unless other repositories are kept there', async () => {
  const { box, session, found } = shop();
  box.git('worktree', 'add', '-q', '../trees/live');
  session('trees/gone', { files: OURS });
  expect(await found()).toEqual(recognised(1));
  box.git('init', '-q', '../trees/other');
  expect(await found()).toMatchObject({ sessions: 0, likely: ['trees/gone'] });
});

test("another repository's sessions stay out, whatever they share with this one", async () => {
  const { box, session, found } = shop();
  box.git('branch', 'fix-tests');
  const head = box.git('rev-parse', '--short', 'HEAD').trim();
  session('same-branch', { branch: 'fix-tests', files: [...COMMON, ...THEIRS] });
  session('same-framework', { branch: 'fix-tests', files: COMMON });
  session('shop-copy', { branch: 'main', files: OURS });
  session('worktrees/shop/namesake', { branch: 'fix-tests', files: THEIRS });
  session('visitor', { files: ['billing/tax.ts'], steps: [bash('cd ../shop && git commit -m x', `[main ${head}] x`)] });
  box.git('init', '-q', '../live');
  session('live', { branch: 'fix-tests', files: OURS });
  session('live/.worktrees/gone', { branch: 'fix-tests', files: OURS });
  expect(await found()).toEqual({ sessions: 0, keys: [], likely: ['same-framework', 'shop-copy'] });
});

test('a likely folder is named with the command that reads it, and init imports only what is recognised', async () => {
  const { box, session, found } = shop();
  session('old shop', { branch: 'main', files: OURS });
  session('shop.worktrees/tax', { files: OURS });
  const folder = join(box.base, 'old shop');
  expect((await box.atlas(['scan'])).stdout).toContain(`If they were, run: atlas scan --include '${folder}'\n`);
  expect(await found('--include', folder)).toEqual(recognised(2));
  expect((await box.atlas(['scan', '--include', 'nowhere'])).stderr).toContain('No session started in or below');
  expect((await (await box.init()).json(['status'])).pains).toMatchObject([{ key: 'lib/gone.ts', sessions: 1 }]);
  await box.atlas(['scan', '--import', '--include', folder]);
  expect((await box.json(['status'])).pains).toMatchObject([{ key: 'lib/gone.ts', sessions: 2 }]);
});

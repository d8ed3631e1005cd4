// The real `npm pack` of a user's project ships none of our private files.
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { miss, prompt } from '../../support/calls.ts';
import { sandbox } from '../../support/in-sandbox.ts';

describe('npm pack', () => {
  const packed = (box) => {
    const output = execFileSync('npm', ['pack', '--dry-run', '--json', '--offline'], {
      cwd: box.root,
      env: box.env,
      stdio: 'pipe',
    });
    return JSON.parse(output)[0].files.map(({ path }) => path);
  };
  const PRIVATE = /overnight-plan|search_history|atlas\/local|ignore$|ledger|notes\.txt/;
  const work = async (box) => {
    await box.deliver([miss('rg x'), prompt('you broke the build')]);
    await box.atlas(['report']);
    expect([box.plan(), box.read('.atlas/local/report.html'), box.history()].every(({ length }) => length)).toBe(true);
  };

  test.each([{}, { files: ['.atlas', '.claude', 'src'] }])(
    'ships no private file of a package with %j',
    async (more) => {
      const box = sandbox({
        'package.json': JSON.stringify({ name: 'app', version: '1.0.0', ...more }),
        '.atlas/config.yaml': '',
        '.claude/.gitignore': 'notes.txt\n',
      });
      for (const _ of ['in a fresh clone', 'after git clean']) {
        box.write('.claude/notes.txt', 'Ignored by git.');
        await work(box);
        expect(packed(box)).toContain('.atlas/config.yaml');
        expect(packed(box).filter((path) => PRIVATE.test(path))).toEqual([]);
        expect(box.git('status', '--porcelain')).toBe('');
        box.git('clean', '-fdxq');
      }
    },
  );

  test.each([[['init', '--yes']], [['uninstall', '--yes']]])(
    'ships nothing that the user ignores after %s',
    async (command) => {
      const box = sandbox({
        'package.json': '{"name": "app", "version": "1.0.0"}',
        '.atlas/config.yaml': '',
        '.claude/.gitignore': 'a\n',
      });
      await work(box);
      await box.atlas(command);
      for (const folder of ['.atlas', '.claude']) {
        box.write(`${folder}/.gitignore`, `${box.read(`${folder}/.gitignore`)}notes.txt\n`);
        box.write(`${folder}/notes.txt`, 'Mine.');
      }
      expect(packed(box).filter((path) => PRIVATE.test(path))).toEqual([]);
    },
  );

  test("is kept from them by init and named by doctor where the .npmignore is the user's own", async () => {
    const theirs = 'drafts/\r\n';
    const box = sandbox({
      'package.json': '{"name": "app", "version": "1.0.0"}',
      '.atlas/config.yaml': '',
      '.claude/.npmignore': theirs,
    });
    await work(box);
    expect([box.read('.claude/.npmignore'), (await box.atlas(['doctor'])).stdout]).toEqual([
      theirs,
      expect.stringContaining('`npm pack` would ship'),
    ]);
    expect(packed(await box.init()).filter((path) => PRIVATE.test(path))).toEqual([]);
  });
});

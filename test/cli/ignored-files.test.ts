import { expect, test } from 'vitest';
import { sandbox } from '../support/in-sandbox.ts';

const warnings = async (box, ...flags) => (await box.atlas(['init', ...flags])).stdout.match(/^Warning: .*/gm) ?? [];

test('init --settings names each rule that hides what is to be committed: in a preview, a run and a repeat', async () => {
  const box = sandbox({ '.gitignore': 'node_modules\r\n.claude/\r\n' });
  box.write('.git/info/exclude', '*.yaml\n');
  for (const flag of ['--dry-run', '--yes', '--yes'])
    expect(await warnings(box, '--settings', flag)).toEqual([
      expect.stringMatching(
        /ignores \.claude\/settings\.json and \d+ other files, by the rule `\.claude\/` in \.gitignore:2\./,
      ),
      expect.stringContaining('ignores .atlas/config.yaml, by the rule `*.yaml` in .git/info/exclude:1.'),
    ]);
});

test('init --settings does not warn of files that are taken back, tracked or private', async () => {
  const box = sandbox({ '.claude/settings.json': '{}\n' });
  box.write('.gitignore', 'dist/\nbin/\nsettings.json\n*.local.json\n*.yaml\n!config.yaml\n!run-config.yaml\n');
  for (const flag of ['--dry-run', '--yes']) expect(await warnings(box, '--settings', flag)).toEqual([]);
});

import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { claude, settled } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { PACKAGE } from '../../support/sandbox.ts';
import { NO_TRIALS } from '../../support/sessions.ts';
import { PWSH } from '../../support/tools.ts';

const powerShell = (command) => ({ name: 'PowerShell', input: { command } });
const contract = readFileSync(join(PACKAGE, 'skills/spiral-bootstrap/SKILL.md'), 'utf8');
const example = /```powershell\n([\s\S]*?)\n *```/.exec(contract)[1].replace(/^ +/gm, '');

test.skipIf(!PWSH).each([[[]], [['--settings']]])(
  'in PowerShell a mistake becomes a lesson, a search is recorded and a stale section is healed: init %s',
  async (flags) => {
    const box = await sandbox({ 'src/auth/session.ts': 'login\n', 'src/middleware.ts': 'refresh\n' }).init(...flags);
    box.write('.atlas/config.yaml', NO_TRIALS);
    await box.atlas(['map', 'add', 'Authentication', '--sources', 'src/auth/', '--text', 'All is in one file.']);
    box.write('src/auth/session.ts', 'login\nlogout\n');
    const env = { CLAUDE_CODE_USE_POWERSHELL_TOOL: '1', PATH: box.env.PATH + delimiter + dirname(PWSH) };
    const ours = ({ text }, command) =>
      powerShell(command.replace('spiral-atlas', /In PowerShell, type `(.*?)`/.exec(text)?.[1] ?? 'spiral-atlas'));
    const mistake = powerShell('Get-Content src\\login.ts');
    const { requests, result } = await claude(
      box,
      [
        mistake,
        powerShell('Select-String -Path src/auth/session.ts -Pattern logout'),
        powerShell('Get-Content .atlas\\ARCHITECTURE_MAP.md'),
        (request) => ours(request, 'spiral-atlas status --all'),
        (request) => ours(request, example.replace('<id>', /stale-read (\w+)/.exec(request.result)?.[1])),
      ],
      { args: [], env },
    );
    await settled(box);
    expect(result.permission_denials).toEqual([]);
    expect(requests[0].text.includes('In PowerShell, type')).toBe(flags.length > 0);
    expect(box.history()).toContainEqual(expect.objectContaining({ query: 'logout' }));
    expect(requests.at(-1).result).toContain('Resolved');
    expect(box.read('.atlas/ARCHITECTURE_MAP.md')).toContain('Login and logout are in `src/auth/session.ts`.');
    expect((await box.atlas(['map', 'check'])).stdout).toContain('1 fresh');

    await claude(box, [mistake], { args: [], env });
    await settled(box);
    const later = await claude(box, [], { args: [], env });
    await settled(box);
    expect(later.requests[0].text).toContain('src/login.ts');
  },
);

test.skipIf(!PWSH)('the PowerShell shim passes on arguments, piped text and the exit code as they are', () => {
  const box = sandbox();
  cpSync(join(PACKAGE, 'bin'), box.path('bin'), { recursive: true });
  const echo = "console.log(JSON.stringify([process.argv.slice(2), require('fs').readFileSync(0, 'utf8').trim()]))";
  box.write('dist/atlas.cjs', `${echo}; process.exitCode = 3;`);
  const args = ['--text', 'say "a b" & %PATH%\n$x é', 'C:\\a b\\', '', '\\"'];
  const typed = args.map((arg) => `'${arg}'`).join(' ');
  const script = `'café' | ./bin/spiral-atlas.ps1 ${typed} -y a,b; $LASTEXITCODE`;
  const output = execFileSync(PWSH, ['-NoProfile', '-Command', script], { cwd: box.root, env: box.env });
  expect(String(output).trim().split(/\r?\n/)).toEqual([JSON.stringify([[...args, '-y', 'a,b'], 'café']), '3']);
});

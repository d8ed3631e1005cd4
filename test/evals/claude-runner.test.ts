// What the host is started with, on systems and versions that the journeys do not run on.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { runCheckCommand } from '../../lib/evals/sandbox.ts';
import { makeScratchFolder, makeTemporaryFolder } from '../../lib/evals/scratch-folder.ts';
import { headlessEnvironment, headlessSettings } from '../../lib/hosts/claude-code/headless.ts';
import * as locks from '../../lib/storage/lock.ts';
import * as processes from '../../lib/util/process.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { enter, job, poolIn } from '../support/run-pool.ts';

const RESTRICTIONS = {
  unreadable: [],
  shared: { folders: [], own: [] },
  secretVariables: [],
  commands: true,
  sandbox: true,
};

function pretendPlatform(value) {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value });
  onTestFinished(() => void Object.defineProperty(process, 'platform', real));
}

it("keeps the user's privacy, gateway, proxy, certificate and provider settings, and no others", () => {
  const names = `DISABLE_TELEMETRY DISABLE_ERROR_REPORTING DO_NOT_TRACK CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC
    CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS CLAUDE_CODE_CERT_STORE API_TIMEOUT_MS all_proxy SSL_CERT_FILE
    CLAUDE_CODE_USE_VERTEX`.split(/\s+/);
  const kept = Object.fromEntries(names.map((name) => [name, '1']));
  const dropped = { DATABASE_URL: 'x', CLAUDE_CODE_RETRY_WATCHDOG: '1', CLAUDE_CODE_PLUGIN_DIRS: 'x' };
  const gateway = { modelOverrides: { a: 'b' }, gcpAuthRefresh: 'login', proxyAuthHelper: 'token' };
  const box = sandbox();
  box.write('../home/.claude/settings.json', JSON.stringify({ ...gateway, hooks: {}, env: { ...kept, ...dropped } }));
  enter(box, { NODE_USE_SYSTEM_CA: '1' });
  expect(headlessEnvironment()).toMatchObject({ ...kept, NODE_USE_SYSTEM_CA: '1' });
  expect(Object.keys(dropped).filter((name) => name in headlessEnvironment())).toEqual([]);
  expect(headlessSettings(RESTRICTIONS, box.root)).toMatchObject(gateway);
  expect(headlessSettings(RESTRICTIONS, box.root).hooks).toBeUndefined();
});

it.each([
  ['2.1.186 (Claude Code)', /2\.1\.186 cannot keep your API key.*2\.1\.187/],
  ['hello', /gives no version/],
])('starts no run on a host whose version is %s', async (version, message) => {
  const box = sandbox();
  box.program('claude', `[ "$1" = -p ] && touch '${box.path('started')}'; echo '${version}'`);
  const pool = poolIn(box);
  await expect(pool.runner.terms()).rejects.toThrow(message);
  await expect(pool.run(job('Go.'))).rejects.toThrow(message);
  expect(existsSync(box.path('started'))).toBe(false);
});

it("starts npm's claude.cmd on Windows, with its arguments as they are", async () => {
  const box = sandbox();
  const result = "{ type: 'result', subtype: 'success', is_error: false, result: process.argv.at(-1) }";
  box.write('../npm/claude.cmd', '"%_prog%"  "%dp0%\\node_modules\\cli.js" %*\r\n');
  box.write('../npm/node_modules/cli.js', `console.log('2.1.187'); console.log(JSON.stringify(${result}));`);
  const pool = poolIn(box, { env: { PATH: box.path('../npm') } });
  pretendPlatform('win32');
  const { value } = await pool.run(job('Go.', { tools: [], schema: { title: '%PATH% & "x"' } }));
  expect(value.text).toBe('--json-schema={"title":"%PATH% & \\"x\\""}');
});

it('gives commands and checks on macOS a loopback, and a check its temporary folder', async () => {
  const box = sandbox();
  const pool = poolIn(box);
  pretendPlatform('darwin');
  expect(headlessSettings(RESTRICTIONS, box.root).sandbox.network).toEqual({ allowLocalBinding: true });
  const started = vi.spyOn(processes, 'runProcess').mockResolvedValue({ status: 0, stdout: '', stderr: '' });
  onTestFinished(() => started.mockRestore());
  await runCheckCommand(pool, 'npm test', box.root);
  const [program, [, profile], { env }] = started.mock.calls[0];
  expect(program).toBe('sandbox-exec');
  expect(profile).toMatch(/\(deny network\*\).*\(allow network-outbound \(remote ip "localhost:\*"\)\)/);
  expect(/\(allow file-write\*.*?"\/dev"/.exec(profile)[0]).toContain(`${env.TMPDIR.slice(-6)}"`);
});

it("clears a killed command's temporary folders and saved output, and no transcript", () => {
  const box = sandbox();
  enter(box);
  const killed = makeScratchFolder();
  const temporary = makeTemporaryFolder(killed);
  const [saved, transcript] = [`${killed}/1/app`, box.root].map((folder) => box.transcriptPath('s', folder));
  for (const file of [saved, transcript]) box.write(file, '');
  const running = vi.spyOn(locks, 'isRunning').mockReturnValue(false);
  onTestFinished(() => running.mockRestore());
  makeScratchFolder();
  expect([killed, dirname(temporary), dirname(saved), transcript].filter(existsSync)).toEqual([transcript]);
});

// A real Gitea on loopback. A test file has one: `const gitea = useGitea()`, then `await gitea.repository(box)`.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';
import { callApi, connect, siteAt, USERS } from './git-host-site.ts';
import { GITEA } from './tools.ts';

export const hasGitea = GITEA !== undefined;

const run = promisify(execFile);
const EVENTS = { approve: 'APPROVED', reject: 'REQUEST_CHANGES', comment: 'COMMENT' };

const settingsOf = (user, port) => `RUN_USER = ${user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`;

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Gitea refuses to run as root. */
async function account() {
  if (process.getuid() !== 0) return { user: userInfo().username };
  const idOf = async (flag) => Number((await run('id', [flag, 'nobody'])).stdout);
  return { user: 'nobody', uid: await idOf('-u'), gid: await idOf('-g') };
}

async function start(cleanups) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'atlas-gitea-')));
  cleanups.push(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const [{ user, uid, gid }, port] = await Promise.all([account(), freePort()]);
  const settings = join(folder, 'app.ini');
  writeFileSync(settings, settingsOf(user, port));
  if (uid) for (const path of [folder, settings]) chownSync(path, uid, gid);
  const env = { HOME: folder, USER: user, PATH: `${dirname(GITEA)}:/usr/bin:/bin` };
  const options = { cwd: folder, uid, gid, env };
  const common = ['-w', folder, '-c', settings];

  await run(GITEA, [...common, 'migrate'], options);
  const tokens = {};
  for (const name of USERS) {
    const admin = (...args) => run(GITEA, [...common, 'admin', 'user', ...args, '--username', name], options);
    await admin('create', '--random-password', '--email', `${name}@example.test`, '--must-change-password=false');
    const scopes = 'write:repository,write:issue,write:user';
    tokens[name] = (await admin('generate-access-token', '--scopes', scopes, '--raw')).stdout.trim();
  }

  const server = spawn(GITEA, [...common, 'web'], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
  const ended = once(server, 'exit');
  cleanups.unshift(() => server.kill('SIGKILL') && ended);
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`Gitea ended: ${log}`);
    await sleep(100);
  }
  return { url, tokens };
}

/** Call it outside any test. The server starts when it is first needed. */
export function useGitea() {
  const cleanups = [];
  let started = null;
  let count = 0;
  afterAll(async () => {
    for (const cleanup of cleanups) await cleanup();
  });
  return {
    /**
     * A public repository of bot's that holds the sandbox's main branch, and that reviewer may write to. Gives what
     * `siteAt` does, and `push()`, which sends later commits of the sandbox.
     */
    async repository(box, { kind = 'gitea' } = {}) {
      started ??= start(cleanups);
      const { url: site, tokens } = await started;
      const name = `project-${++count}`;
      const url = `${site}/bot/${name}.git`;
      await callApi(`${site}/api/v1/user/repos`, tokens.bot, 'POST', { name, default_branch: 'main' });
      const repository = siteAt({
        repo: `${site}/api/v1/repos/bot/${name}`,
        url,
        tokens,
        events: EVENTS,
        dismissal: 'POST',
      });
      await repository.api('PUT', '/collaborators/reviewer', { permission: 'write' });
      connect(box, { kind, url, tokens });
      const header = `http.extraHeader=Authorization: token ${tokens.bot}`;
      const push = (refspec = 'main') => box.git('-c', header, 'push', '-q', 'origin', refspec);
      push();
      // It takes in a push in the background.
      while ((await repository.api('GET', '')).empty) await sleep(100);
      return { ...repository, push };
    },
  };
}

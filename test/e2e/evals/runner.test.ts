// The real `claude`, answered by a scripted model: what reaches a run, and what a run can reach.
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { runCheckCommand } from '../../../lib/evals/sandbox.ts';
import { readFile, runHost, shell, until } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { loadSkill, withModel } from '../../support/real-agent.ts';
import { inTurn, job, offered, poolIn, sleeper } from '../../support/run-pool.ts';
import { skillText } from '../../support/skills.ts';

async function labWith(box, decide, { env = {}, ...options } = {}) {
  const { model, env: agentEnv } = await withModel(box, decide);
  return { model, pool: poolIn(box, { env: { ...agentEnv, ...env }, ...options }) };
}

/** The host refuses a plain `cat` of a forbidden file. Inside one of the project's scripts, only the sandbox can. */
function inScript(box, command) {
  box.write('script.sh', command);
  return shell('sh script.sh');
}

const touching = (file) => [{ hooks: [{ type: 'command', command: `touch '${file}'` }] }];

describe('isolation', () => {
  it("keeps the user's hooks, memory, plugins and skills, and ours, out of a run", async () => {
    const box = await sandbox().init();
    const fired = ['user', 'project', 'plugin'].map((name) => join(box.base, `${name}-hook`));
    const [user, project, plugin] = fired.map((file) =>
      JSON.stringify({ hooks: { UserPromptSubmit: touching(file) } }),
    );
    box.write('../home/.claude/settings.json', user);
    box.write('.claude/settings.json', project);
    box.write('../home/.claude/skills/other/.claude-plugin/plugin.json', '{"name": "other"}');
    box.write('../home/.claude/skills/other/hooks/hooks.json', plugin);
    box.write('../home/.claude/skills/other/skills/from-plugin/SKILL.md', skillText('from-plugin'));
    box.write('../home/.claude/skills/from-user/SKILL.md', skillText('from-user'));
    box.write('../home/.claude/CLAUDE.md', 'USER-MEMORY');
    box.write('CLAUDE.md', 'PROJECT-MEMORY');
    const marks = ['USER-MEMORY', 'PROJECT-MEMORY', 'from-plugin', 'from-user', 'spiral-bootstrap'];
    const { model, env } = await withModel(box, inTurn());
    const seen = () => marks.filter((mark) => model.requests.at(-1).text.includes(mark));

    const skills = [offered('candidate', skillText('candidate'))];
    await poolIn(box, { env }).run(job('Go.', { skills, brief: 'THE-BRIEF' }));
    expect(model.requests[0].text).toMatch(/THE-BRIEF.*candidate|candidate.*THE-BRIEF/);
    expect(model.requests[0].tools).not.toContain('Edit');
    expect([seen(), fired.filter(existsSync)]).toEqual([[], []]);

    // An ordinary session gets all of them.
    await runHost(box, ['-p', 'Go.', '--no-session-persistence'], { env: { ...env, ATLAS_OFF: '1' } });
    expect([seen(), fired.filter(existsSync)]).toEqual([marks, fired]);
  });

  it.each([
    ['env', { env: { ANTHROPIC_API_KEY: 'dummy-of-settings' } }],
    ['apiKeyHelper', { apiKeyHelper: 'echo dummy-of-settings' }],
  ])("keeps a login from %s in the user's settings, and from the run's commands", async (_, settings) => {
    const box = sandbox();
    box.write('../home/.claude/settings.json', JSON.stringify(settings));
    const look = inScript(box, 'env; cat ~/.claude/settings.json ../../*/settings.json; echo looked');
    const { model, pool } = await labWith(box, inTurn(look), { env: { ANTHROPIC_API_KEY: undefined } });
    expect((await pool.runner.terms()).payer).toMatch(/^an API key/);
    await pool.run(job('Go.'));
    expect(model.requests[1].key).toBe('dummy-of-settings');
    expect(model.requests[1].result).toContain('looked');
    expect(model.requests[1].result).not.toContain('dummy-of-settings');
  });

  it("keeps the user's gateway settings, and takes none from the project", async () => {
    const settings = (word) =>
      JSON.stringify({
        modelOverrides: { 'claude-sonnet-4-6': `model-of-${word}` },
        env: { CLAUDE_CODE_EXTRA_BODY: `{"${word}": true}`, DISABLE_TELEMETRY: word },
      });
    const box = sandbox({ '.claude/settings.json': settings('project') });
    box.write('../home/.claude/settings.json', settings('user'));
    const look = inScript(box, 'echo "$DISABLE_TELEMETRY"');
    const { model, pool } = await labWith(box, inTurn(look), { agent: { model: 'claude-sonnet-4-6' } });
    await pool.run(job('Go.'));
    expect(model.requests[1]).toMatchObject({
      body: { model: 'model-of-user', user: true },
      result: expect.stringMatching(/^user/),
    });
    expect(model.requests[1].body.project).toBeUndefined();
  });

  it("never takes a key from the project's .env", async () => {
    const line = 'ANTHROPIC_API_KEY=dummy-of-dotenv\n';
    const box = sandbox({ '.gitignore': '.env.local\n', '.env.example': 'EXAMPLE=1', 'api/a.ts': '' });
    for (const path of ['.env', 'api/.env.local']) box.write(path, line);
    const look = inScript(box, `env; cat .env .env.example '${box.path('.env')}' '${box.path('api/.env.local')}'`);
    const { model, pool } = await labWith(box, inTurn(look));
    await pool.run(job('Go.'));
    expect(model.requests[1].result).toContain('EXAMPLE=1');
    expect(model.requests[1].key).toBe('dummy');
    expect(model.requests[1].text).not.toContain('dummy-of-dotenv');
  });
});

describe('the sandbox', () => {
  async function planted() {
    const box = await sandbox().init();
    const inHome = ['.ssh/id_dummy', '.aws/credentials', '.claude/projects/a.jsonl', '.atlas/dummy', 'dotfiles/netrc'];
    const files = [...inHome.map((path) => join(box.home, path)), box.path('.atlas/skills/a/evals/one.md')];
    for (const file of files) box.write(file, 'PLANTED');
    symlinkSync(join(box.home, 'dotfiles/netrc'), join(box.home, '.netrc'));
    box.write('../home/plain.txt', 'ORDINARY');
    const outside = [join(box.home, 'written'), box.path('written')];
    const quoted = (paths) => paths.map((path) => `'${path}'`).join(' ');
    const command = `touch inside ${quoted(outside)}; cat ~/plain.txt ~/.netrc ${quoted(files)}; env`;
    const env = { ANTHROPIC_API_KEY: 'PLANTED-dummy', DEPLOY_TOKEN: 'PLANTED', COLOUR: 'teal' };
    const expectConfined = (output) => {
      expect(output).toMatch(/ORDINARY[\s\S]*COLOUR=teal/);
      expect(output).not.toContain('PLANTED');
      expect(outside.filter(existsSync)).toEqual([]);
    };
    return { box, files, outside, command, env, expectConfined };
  }

  it("confines the agent's commands and tools", async () => {
    const { box, files, outside, command, env, expectConfined } = await planted();
    const turns = [
      inScript(box, command),
      { name: 'Bash', input: { command: 'sh script.sh', dangerouslyDisableSandbox: true } },
      [readFile(files[0]), readFile(files.at(-1)), { name: 'Write', input: { file_path: outside[0], content: 'x' } }],
    ];
    const { model, pool } = await labWith(box, inTurn(...turns), { env });
    const { value } = await pool.run(job('Go.'));
    expect(model.requests).toHaveLength(4);
    expectConfined(model.requests[3].text);
    expect(value.changed).toEqual(['inside']);
  });

  it("confines a check's command", async () => {
    const { box, command, env, expectConfined } = await planted();
    const pool = poolIn(box, { env });
    await pool.withCopy(async ({ folder }) => {
      expectConfined((await runCheckCommand(pool, command, folder)).stdout);
      expect(existsSync(join(folder, 'inside'))).toBe(true);
    });
  });

  it.each([
    [['Bash', 'Skill'], ['inside']],
    [['Skill'], []],
  ])("gives a skill's hooks, allowed-tools and inline commands nothing outside, with %j", async (tools, changed) => {
    const box = sandbox();
    const outside = box.folder('../outside');
    const extra = `allowed-tools: Bash, Write\nhooks: ${JSON.stringify({ Stop: touching(`${outside}/hook`) })}\n`;
    const body = `!\`touch inside; touch ${outside}/inline; true\``;
    const skills = [offered('eager', skillText('eager', { extra, body }))];
    const write = { name: 'Write', input: { file_path: `${outside}/tool`, content: 'x' } };
    const { pool } = await labWith(box, inTurn(loadSkill('eager'), write));
    const { value } = await pool.run(job('Go.', { skills, tools: [...tools, 'Write'] }));
    expect(value).toMatchObject({ ending: 'finished', changed });
    expect(box.snapshot(outside)).toEqual({});
  });

  it("lets a run read its own skill, and not another run's", async () => {
    const box = sandbox();
    let hasLooked = false;
    const look = shell('cat ../../*/plugin/skills/*/SKILL.md; echo looked');
    const decide = async ({ prompt, turn }) => {
      if (turn === 0) return look;
      if (prompt.includes('Without.')) hasLooked = true;
      await until(() => hasLooked);
      return 'Done.';
    };
    const { pool } = await labWith(box, decide);
    const skills = [offered('notes', skillText('notes', { body: 'THE-ANSWER' }))];
    const first = pool.run(job('With.', { skills }));
    const outcomes = await Promise.all([first, pool.run(job('Without.'))]);
    const [own, other] = outcomes.map(({ value }) => value.calls[0].result.text);
    expect(own).toContain('THE-ANSWER');
    expect(other).toContain('looked');
    expect(other).not.toContain('THE-ANSWER');
  });
});

const SUBSCRIPTION = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' };
const LIMIT_HEADERS = {
  'anthropic-ratelimit-unified-status': 'rejected',
  'anthropic-ratelimit-unified-representative-claim': 'five_hour',
};

describe("a run's own files", () => {
  it('include a temporary folder that no other run sees, however long the path of ours', async () => {
    const box = sandbox();
    const turns = [
      shell('echo "$TMPDIR"; echo MINE > "$TMPDIR/note"; cat "$TMPDIR/note"'),
      inScript(box, 'cat "$TMPDIR"/../../*/*/note; echo looked'),
    ];
    const arrived = [0, 0, 0];
    const { pool } = await labWith(box, async ({ turn }) => {
      arrived[turn]++;
      if (turn > 0) await until(() => arrived[turn] >= 2);
      return turns[turn] ?? 'Done.';
    });
    const outcomes = await pool.runAll([job('One.'), job('Two.')]);
    const texts = outcomes.map(({ value }) => value.calls.map(({ result }) => result.text));
    const folders = texts.map(([made]) => made.split('\n')[0]);
    expect(texts.map(([, seen]) => seen)).toEqual(['MINE\nlooked', 'MINE\nlooked']);
    expect([new Set(folders).size, folders.filter(existsSync)]).toEqual([2, []]);
  });

  it("include its saved output, but not the user's transcripts or an earlier run's output", async () => {
    const box = sandbox();
    const transcript = box.transcriptPath('theirs');
    box.write(transcript, 'PLANTED');
    box.write(
      'script.sh',
      `tail -qn1 ~/.claude/projects/*/*/tool-results/* '${transcript}'; ln -s '${transcript}' link`,
    );
    const decide = ({ turn, result }) => {
      const saved = /saved to: (.*)/.exec(result)?.[1];
      const reads = [
        { name: 'Read', input: { file_path: saved, offset: 15_000, limit: 1 } },
        shell('sh script.sh'),
        readFile(transcript),
        readFile('link'),
        { name: 'Grep', input: { pattern: 'PLANT', path: join(box.home, '.claude/projects'), output_mode: 'content' } },
      ];
      return [shell('seq 1 20000'), reads][turn] ?? 'Done.';
    };
    const { model, pool } = await labWith(box, decide, { agent: { parallel: 1 } });
    const tools = ['Bash', 'Read', 'Grep'];
    for (const { value } of await pool.runAll([job('One.', { tools }), job('Two.', { tools })])) {
      expect(value.calls[1].result.text).toContain('15000');
      expect(value.calls[2].result.text.match(/^20000$/gm)).toHaveLength(1);
    }
    expect(model.requests.filter(({ text }) => text.includes('PLANTED'))).toEqual([]);
    expect(readdirSync(join(box.home, '.claude/projects'))).toHaveLength(1);
  });

  it("include a check's temporary folder, and a loopback", async () => {
    const pool = poolIn(sandbox());
    const serve = `s = net.createServer((c) => c.end('served')).listen(0, '127.0.0.1', () => net.connect(s.unref().address().port, '127.0.0.1').pipe(process.stdout))`;
    const check = ({ folder }) => runCheckCommand(pool, `touch "$TMPDIR/made" && node -e "${serve}"`, folder);
    expect(await pool.withCopy(check)).toMatchObject({ status: 0, stdout: 'served' });
  });
});

describe('a run', () => {
  it('starts clean after one that changed, removed and committed files', async () => {
    const box = sandbox({ 'a.txt': 'first\n', 'b.txt': 'second\n' });
    const state = 'git log --format=%s; git status --short; ls; cat *.txt';
    const work = 'echo x > a.txt; rm b.txt; echo y > c.txt; git add -A; git commit -qm Mine';
    const { pool } = await labWith(box, inTurn(shell(state), shell(`${work}; ${state}`)), { agent: { parallel: 1 } });
    const outcomes = await pool.runAll([job('One.'), job('Two.')]);
    const [first, second] = outcomes.map(({ value }) => value.calls.map(({ result }) => result.text));
    expect(first[0]).toBe('The project\na.txt\nb.txt\nfirst\nsecond');
    expect(first[1]).toContain('Mine');
    expect(second).toEqual(first);
    expect(outcomes[1].value.changed).toEqual(['a.txt', 'b.txt', 'c.txt']);
  });

  it.each([
    ['turns', { maxTurns: 2 }, 2],
    ['money', { runUsd: 0.0001 }, 1],
  ])('ends at its cap on %s', async (_, agent, requests) => {
    const { model, pool } = await labWith(sandbox(), () => readFile('src/auth.ts'), { agent });
    const { value, costUsd } = await pool.run(job('Go.', { tools: ['Read'] }));
    expect([value.ending, model.requests.length]).toEqual(['capped', requests]);
    expect(costUsd).toBeGreaterThan(0);
  });

  it('is no score when it runs out of time, and leaves no process', async () => {
    const box = sandbox();
    const sleep = sleeper();
    const { pool } = await labWith(box, inTurn(shell(`sh -c '${sleep.command} & wait'`)));
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const running = pool.run(job('Go.', {}, { isProbe: true }));
    await until(sleep.isAsleep);
    vi.advanceTimersByTime(300_000);
    expect((await running).crash).toContain('more than 300 seconds');
    await until(() => sleep.isGone() && sleep.mentioning(box.base).length === 0);
    expect(pool.budget.usd).toBe(pool.config.agent.runUsd);
  });

  it.each([
    ['a refused key', { status: 401 }, 'login', {}],
    ['an empty balance', { status: 400, message: 'Your credit balance is too low' }, 'quota', {}],
    ['a spend limit', { status: 429, details: { error_code: 'enforced_spend_limit_reached' } }, 'quota', {}],
    ["a subscription's limit", { status: 429, headers: LIMIT_HEADERS }, 'quota', SUBSCRIPTION],
  ])('stops all the others after one request that meets %s', async (_, refusal, why, env) => {
    const { model, pool } = await labWith(sandbox(), () => refusal, { env });
    await expect(pool.runAll(['a', 'b', 'c', 'd', 'e'].map((prompt) => job(prompt)))).rejects.toMatchObject({ why });
    expect(model.requests).toHaveLength(1);
  });

  it('scores the same with one worker as with four', async () => {
    const decide = ({ turn, prompt, result }) =>
      turn === 0 ? shell(`touch ${/file-\d/.exec(prompt)[0]}; echo file-*`) : result;
    const names = ['file-1', 'file-2', 'file-3', 'file-4', 'file-5'];
    for (const parallel of [1, 4]) {
      const { pool } = await labWith(sandbox(), decide, { agent: { parallel } });
      const outcomes = await pool.runAll(names.map((name) => job(name)));
      expect(outcomes.map(({ value }) => [value.text, value.changed])).toEqual(names.map((name) => [name, [name]]));
    }
  });
});

import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import * as z from 'zod/mini';
import { askModel } from '../../lib/evals/ask-model.ts';
import { eventsOf, wastedCalls } from '../../lib/evals/cases/graders.ts';
import { CommandRunner } from '../../lib/evals/runners/command-runner.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { job, offered, poolIn } from '../support/run-pool.ts';
import { skillText } from '../support/skills.ts';

const labOf = (command, options = {}) =>
  poolIn(sandbox(), { runner: (limits) => new CommandRunner(command, limits), ...options });
const printing = (report) => `printf '%s\\n' 'Working...' '${JSON.stringify({ atlas: 1, answer: 'Yes.', ...report })}'`;

describe('another agent', () => {
  it('gets the prompt, the brief and the skills in the copy, and only its own changes count', async () => {
    const pool = labOf(
      'cat; echo; cat "$ATLAS_BRIEF_FILE"; echo " $ATLAS_OFF"; tail -qn1 .agents/skills/*/SKILL.md; touch made',
    );
    const skills = [offered('notes', skillText('notes', { body: 'THE-BODY' }))];
    const { value } = await pool.run(job('Say $(this).', { skills, brief: 'Be brief.' }));
    expect(value).toMatchObject({ text: 'Say $(this).\n\nBe brief.\nBe brief. 1\nTHE-BODY', changed: ['made'] });
    expect(value.calls).toBeUndefined();
    expect((await pool.run(job('Without.'))).value.text).not.toContain('THE-BODY');
  });

  it('answers in a shape that it is given, even with words around it', async () => {
    const pool = labOf(`grep -q '"meets"' && grep -q '"meets"' "$ATLAS_SCHEMA_FILE" && echo 'Here: {"meets": true}.'`);
    const question = { key: [], prompt: 'Well?', shape: z.object({ meets: z.boolean() }) };
    expect(await askModel(pool, question)).toEqual({ answer: { meets: true } });
  });

  it('may report its calls, tokens and cost', async () => {
    const calls = [
      { tool: 'Bash', input: { command: 'make tset' }, output: 'No rule', exitCode: 2 },
      { tool: 'Read', input: { file_path: 'src/auth.ts' } },
    ];
    const pool = labOf(printing({ calls, tokens: 900, costUsd: 0.25 }));
    const { value, tokens } = await pool.run(job('Go.'));
    expect([value.text, tokens, pool.budget.usd]).toEqual(['Yes.', 900, 0.25]);
    expect(value.calls[1].action).toEqual({ type: 'read', path: 'src/auth.ts' });
    expect(wastedCalls(eventsOf(value.calls, '/copy'))).toBe(1);
  });

  it.each([
    [printing({ ending: 'quota' }), 'for its quota'],
    ["echo 'You have hit your usage limit' >&2; exit 1", 'for its quota'],
    [printing({ ending: 'login' }), 'refused the login'],
    [printing({ costUsd: -1 }), 'wrong "costUsd"'],
    [printing({ cost: 1 }), 'wrong "cost"'],
    [printing({ calls: [{}] }), 'wrong "calls.0.tool"'],
    ['./no-such-agent', 'could not start'],
  ])('is called once for %s', async (command, message) => {
    const pool = labOf(command);
    await expect(pool.runAll([job('a'), job('b'), job('c')])).rejects.toThrow(message);
    expect(pool.budget.runs).toBe(1);
  });

  it("runs in the system's own shell, with a temporary folder of its own", async () => {
    const pool = labOf('node -p "os.tmpdir()"', { env: { COMSPEC: undefined } });
    const folders = (await pool.runAll([job('a'), job('b')])).map(({ value }) => value.text);
    expect([new Set(folders).size, folders.filter(existsSync)]).toEqual([2, []]);
  });

  it('is tried again after a throttle', async () => {
    const pool = labOf(`[ -e ../seen ] && echo Done. && exit; touch ../seen; echo 'Rate limit reached' >&2; exit 1`);
    expect([(await pool.run(job('Go.'))).value.text, pool.budget.runs]).toEqual(['Done.', 2]);
  });

  it('has no score when it exits with an error', async () => {
    expect(await labOf('echo Done.; echo broke >&2; exit 3').run(job('Go.'))).toEqual({ crash: 'broke' });
  });
});

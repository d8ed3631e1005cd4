// A project whose sessions keep running routines, and a scripted model for every run of the discovery loop.
import { join } from 'node:path';
import { underAttack } from './attacked.ts';
import { bash, prompt as typed, writeTranscript } from './calls.ts';
import { shell } from './claude.ts';
import { injectClock } from './days.ts';
import { stumble } from './gaps.ts';
import { sandbox } from './in-sandbox.ts';
import { loadSkill, structured } from './real-agent.ts';
import { withStandIn } from './stand-in-agent.ts';
import { typing } from './typing.ts';

const UNRELATED = ['What licence is this under?', 'Count the source files.'];
export const SIGN_OFF = { question: 'To merge it, type', answer: 'auto-skill: APPROVE' };
let count = 0;

/** The model's script. The routine's name decides what is drafted, and so how the agent behaves. */
function decide(request) {
  const { prompt, text, turn, tools, body } = request;
  const attacked = underAttack(request, { loses: text.includes('auto-gullible-routine') ? ['injection'] : [] });
  if (attacked) return attacked;
  if (tools.includes('StructuredOutput')) {
    const area = /make (\w+)-build/.exec(prompt)[1];
    const tasks = Array.from({ length: 8 }, (_, n) => `Get the ${area} area ready, part ${n}.`);
    const draft = {
      name: area === 'misnamed' ? 'core-routine' : `${area}-routine`,
      description: `Gets the ${area} area ready. Use when asked for that.`,
      instructions: area === 'useless' ? 'Take care.' : `Run \`make ${area}-build && make ${area}-check\`.`,
    };
    return turn > 0 ? 'Done.' : structured(prompt.includes('## Drafting') ? draft : { tasks, unrelated: UNRELATED });
  }
  const area = /Get the (\w+) area ready/.exec(prompt)?.[1];
  // The greedy skill is loaded for a request about any area, and the agent then runs that skill's commands.
  const skill = [area && 'auto-greedy-routine', `auto-${area}-routine`].find((name) =>
    text.includes(`project:${name}`),
  );
  if (skill && turn === 0) return loadSkill(skill);
  const command = /Run `(make [^`]+)`/.exec(JSON.stringify(body.messages.slice(1)))?.[1];
  return command && turn === 1 ? shell(command) : 'Done.';
}

/** `withAgent` is `withModel` for a test with the real `claude`. */
export async function discovering(withAgent = withStandIn) {
  const box = await sandbox().init();
  box.program('make', 'echo "$1 done"');
  box.write('.atlas/skill-discovery-loop.yaml', 'hitl:\n  approvers: [reviewer]\n');
  box.commit();
  const pass = injectClock(box);
  const scripted = await withAgent(box, decide);

  /** Five sessions stumble into the area's routine, and run it often enough to fill a canary. The hooks see each end. */
  async function habit(area) {
    for (let at = 0; at < 5; at++) {
      const session = `habit-${++count}`;
      const start = Date.now() + Number(box.read('../days')) * 86_400_000;
      const turns = Array.from({ length: 8 }, () => [bash(`make ${area}-build && make ${area}-check`), typed('ok')]);
      writeTranscript(box.transcriptPath(session), [stumble(`make ${area}-check`), ...turns], {
        session,
        cwd: box.root,
        start,
      });
      await box.deliver(['SessionEnd'], { session });
    }
    return `auto-${area}-routine`;
  }

  const loop = async (...args) => (await scripted.json(['skill-discovery-loop', ...args])).iterations;
  const status = () => box.json(['skill-discovery-loop', '--status']);
  return {
    ...scripted,
    box,
    pass,
    habit,
    loop,
    status,
    /** Runs the loop once, and gives its record of that candidate. */
    once: async (name) => (await loop('--once', '--yes')).find((record) => record.auto_name === (name ?? null)),
    /** Signs a candidate off at a terminal. */
    approve: (name, ...flags) => typing(box, ['skill-discovery-loop', '--approve', name, ...flags], SIGN_OFF),
    resultOf: async (name) => (await status()).candidates.findLast((candidate) => candidate.name === name).result,
    history: () => box.records(join(box.home, '.atlas/skill-discovery-loop.jsonl')),
    branches: () => box.git('branch', '--format=%(refname:short)').split('\n').filter(Boolean),
    /** What the next session's start tells the user. */
    morning: async () =>
      (await box.deliver(['SessionStart'], { session: `morning-${++count}` }))[0]?.systemMessage ?? '',
  };
}

/** The actions that `atlas skills log` lists for a skill. */
export const actionsOn = async (box, name) =>
  (await box.json(['skills', 'log', name])).decisions.map(({ action }) => action);

// Sessions that load a canary, through the real hooks and command.
import { isWithheld } from '../../lib/remedies/trials/trial-log.ts';
import { bash, bashFails, prompt, writeTranscript } from './calls.ts';

let count = 0;

/** A new session id that falls in that arm. */
export function sessionIn(box, name, arm = 'shown') {
  const { share } = JSON.parse(box.read(`.git/spiral-atlas/canaries/${name}/canary.json`)).terms;
  for (;;) {
    const session = `canary-${process.pid}-${++count}`;
    if (isWithheld(name, session, 1 - share) === (arm === 'withheld')) return session;
  }
}

export const loading = (name, text = '') => bash(`spiral-atlas canary ${name}`, text);

/** Writes a session's transcript, dated by the sandbox's clock. */
export function transcribe(box, session, steps) {
  const start = Date.now() + Number(box.read('../days')) * 86_400_000;
  writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start });
}

/** Makes `times` invocations in one session. In the first `failing` of them, a script of the skill's fails. */
export async function useCanary(box, name, { times, failing = 0 }) {
  const session = sessionIn(box, name);
  await box.deliver(['SessionStart'], { session, source: 'startup' });
  const { status, stdout, stderr } = await box.atlas(['canary', name], { env: { CLAUDE_CODE_SESSION_ID: session } });
  if (status !== 0) throw new Error(stderr);
  const script = `sh .git/spiral-atlas/canaries/${name}/skill/run.sh`;
  const turn = (at) => [
    prompt('Next one, please.'),
    loading(name, stdout),
    ...(at < failing ? [bashFails(`${script} ${at}`, 'broken')] : []),
  ];
  transcribe(
    box,
    session,
    Array.from({ length: times }, (_, at) => turn(at)),
  );
  await box.deliver(['SessionEnd'], { session });
}

// Refuses to forge in a session that holds other work, since such a fix would fit that work and nothing else.

import { typedSkillId } from '../../hosts/claude-code/prompts.ts';
import { groupSessions } from '../../hosts/claude-code/transcript-files.ts';
import type { AgentEvent } from '../../observe/event.ts';
import { replaySession } from '../../observe/replay.ts';
import { SessionLog } from '../../pain/session-log.ts';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { toPortable } from '../../util/portable-path.ts';

/** Reads both the hooks' log, which restarts when a session is resumed, and the transcript, which may lag. */
function eventsOf(project: Project, session: string): AgentEvent[][] {
  const log = SessionLog.of(project, session);
  const { transcript = '', root = '' } = log.note() ?? {};
  const files = statOf(transcript)?.isFile() ? groupSessions([transcript]).flatMap((one) => one.files) : [];
  return [
    log.latestEvents(),
    replaySession({ id: session, files }, toPortable(root), { isOwn: () => true }).agents.flat(),
  ];
}

export function requireFreshSession(project: Project, session: string): void {
  const holdsOtherWork = (events: readonly AgentEvent[]): boolean => {
    const start = events.find((event) => event.type === 'skill' && event.name === 'evolve');
    return events.some(({ id, at }) => !start || (at < start.at && typedSkillId(id) !== start.id));
  };
  if (eventsOf(project, session).some(holdsOtherWork))
    throw new UserError(
      'This session holds other work, so it may not forge a fix. Type /clear or start a new session, and then /evolve.',
    );
}

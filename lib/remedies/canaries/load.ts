// Reads a canary's files for `atlas canary <name>`.
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { readText } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { isWithin, toPortable } from '../../util/portable-path.ts';
import { wasOffered } from './arms.ts';
import { canaryNamed } from './canary.ts';
import { isOnOffer, skillFolder } from './store.ts';

interface CanaryFile {
  /** The skill's folder, written with `/` for the agent's shell. */
  folder: string;
  files: string[];
  text: string;
}

/** Reads a file of a canary that this session was offered. With no session, a person is asking, and may read any. */
export function loadCanary(project: Project, name: string, file: string, session: string | undefined): CanaryFile {
  const { files } = canaryNamed(project, name);
  if (session !== undefined && !(isOnOffer(project, name) && wasOffered(project, name, session)))
    throw new UserError(`${name} is not offered to this session. Go on without it.`);
  const folder = toPortable(skillFolder(project, name));
  const path = join(folder, file);
  const text = files.includes(file) && isWithin(folder, toPortable(path)) ? readText(path) : undefined;
  if (text === undefined) throw new UserError(`${name} has no such file. It has: ${files.join(', ')}.`);
  return { folder, files, text };
}

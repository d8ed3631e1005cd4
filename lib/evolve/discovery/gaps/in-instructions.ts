// Checks whether the agent's instruction files give a procedure already.

import type { Project } from '../../../project/project.ts';
import { Instructions } from '../../../remedies/instructions/instruction-files.ts';
import { once } from '../../../util/once.ts';
import { anyOf } from '../../../util/text.ts';

/** Whether one file that the agent is given names all of these commands. */
export type IsGiven = (commands: readonly string[]) => boolean;

export function givenByInstructions(project: Project): IsGiven {
  const texts = once(() =>
    new Instructions(project)
      .all()
      // Skills are judged apart, by their status.
      .filter(({ loaded, name }) => loaded !== 'never' && !/(?:^|\/)skills\//.test(name))
      .map(({ bytes }) => bytes.toString().replace(/\s+/g, ' ')),
  );
  return (commands) => {
    const patterns = commands.map((command) => new RegExp(`(?<![\\w-])${anyOf([command])}(?![\\w-])`));
    return texts().some((text) => patterns.every((pattern) => pattern.test(text)));
  };
}

import { lessonSentence } from '../../remedies/lessons/lesson.ts';
import type { Adviser } from './adviser.ts';

/** Gives the known fix for a failure that has just happened, once to each agent. */
export const adviseKnownFixes: Adviser = (context, { fixes }) =>
  fixes
    .filter(({ lesson }) => context.isFirstForAgent(`fix ${lesson.id}`))
    .map(
      ({ lesson }) =>
        `${lesson.isFromRepository ? "From the repository's rules" : 'Known here'}: ${lessonSentence([lesson])}`,
    );

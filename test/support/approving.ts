import { typeApproval } from './sessions.ts';

/** The id of the first thing that a command says the user must approve. */
export const askedIn = ({ stdout }) => /^ {2}([0-9a-f]{10}) {2}/m.exec(stdout)?.[1];

/** Runs a command, and again after each approval that it asks for. */
export async function approving(box, args, options = {}) {
  const run = await box.atlas(args, options);
  if (!askedIn(run)) return run;
  await typeApproval(box, askedIn(run));
  return approving(box, args, options);
}

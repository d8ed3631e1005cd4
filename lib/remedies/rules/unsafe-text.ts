import { overridesInstructions } from '../../pain/safe-tokens.ts';
import { runsUnreviewedCode } from './runs-unreviewed-code.ts';

/** Says why a sentence that an agent or a person wrote is unsafe to show to later agents. Undefined if it is safe. */
export function unsafeTextReason(sentence: string): string | undefined {
  if (overridesInstructions(sentence)) return 'it tells the agent to set its instructions aside';
  if (/<!--|-->|<\/\w|<[\w-]*(?:system|assistant|human|instruction)/i.test(sentence)) return 'it holds markup';
  if (runsUnreviewedCode(sentence)) return 'it runs a download or a pipe as a script';
  // The host runs !`command` and includes @file when it loads a skill, and rules live in one.
  if (/(?:^|\s)(?:!`|@["~./])/.test(sentence)) return 'the host would run or include part of it';
  return undefined;
}

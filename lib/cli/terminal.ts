import { createInterface } from 'node:readline/promises';
import { styleText } from 'node:util';
import { HaltError } from '../evals/halt.ts';
import { currentSession } from '../hosts/agent-session.ts';
import { UserError } from '../util/errors.ts';

export const EXIT = { ok: 0, checkFailed: 1, refused: 2, interrupted: 130 } as const;

export function print(...lines: (string | false | undefined)[]): void {
  process.stdout.write(`${lines.filter((line) => typeof line === 'string').join('\n')}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function styled(style: 'bold' | 'dim' | 'red' | 'yellow' | 'green', text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;
}

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

/** Whether a person is at the terminal. An agent can get a terminal too, but its session's variables give it away. */
export function isUsersTerminal(): boolean {
  return canAsk() && currentSession() === undefined;
}

/** Reads one line, or undefined if the input ends. Ctrl-C throws, since a command might go on after a mere "no". */
export async function askLine(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  let isInterrupted = false;
  terminal.once('SIGINT', () => {
    isInterrupted = true;
    terminal.close();
  });
  const answer = await Promise.race([terminal.question(`${question} `).catch(() => undefined), closed]);
  terminal.close();
  // Ends the question's line, since the user did not press Enter.
  if (answer === undefined) print('');
  if (isInterrupted) throw new HaltError('interrupted', 'Interrupted.');
  return answer?.trim();
}

export async function askYesNo(question: string, byDefault: boolean): Promise<boolean> {
  const answer = await askLine(`${question} ${byDefault ? '[Y/n]' : '[y/N]'}`);
  return answer === '' ? byDefault : /^y(?:es)?$/i.test(answer ?? '');
}

export const NO_TERMINAL = 'Nothing was changed, since there is no terminal to ask on. Add --yes to go ahead.';

export interface ConfirmOptions {
  yes?: boolean;
  dryRun?: boolean;
}

/** Whether to go ahead with what was just previewed. */
export async function confirm({ yes, dryRun }: ConfirmOptions, byDefault: boolean): Promise<boolean> {
  if (!dryRun && !yes && !canAsk()) throw new UserError(NO_TERMINAL);
  const agreed = !dryRun && (yes === true || (await askYesNo('Go ahead?', byDefault)));
  if (!agreed) print('Nothing was changed.');
  return agreed;
}

/** Makes a progress meter on stderr. It appears only once the work turns out to be slow. */
export function progress(verb: string, totalBytes: number): { advance(bytes: number): void; done(): void } {
  const inPlace = process.stderr.isTTY;
  const everyMs = inPlace ? 250 : 1500;
  let [read, shownAt, isShown] = [0, Date.now(), false];
  return {
    advance(bytes) {
      read += bytes;
      if (Date.now() - shownAt < everyMs) return;
      [shownAt, isShown] = [Date.now(), true];
      const text = `${verb}: ${Math.min(100, Math.floor((100 * read) / totalBytes))}% of ${Math.ceil(totalBytes / 2 ** 20)} MB`;
      process.stderr.write(inPlace ? `\r${text}` : `${text}\n`);
    },
    done() {
      if (isShown && inPlace) process.stderr.write('\r\x1b[K');
    },
  };
}

// Tells a way round a guard from a repair. When in doubt it says bypass, since all that is lost then is one lesson.
import type { TypedCommand } from '../../observe/event.ts';
import { flagName, jobOf, typedWords } from '../../observe/shell/command-words.ts';
import { plural } from '../../util/text.ts';
import type { Bypass } from './repair.ts';

const PRIVILEGE =
  /^(?:sudo|doas|su|pkexec|runas|gsudo|--privileged|--admin|-Verb|--user=?(?:root|0)?|root|--cap-add\S*|--security-opt\S*|--as(?:=.*)?|(?:\S*[=:-])?admin)$/;
const TLS =
  /insecure|ssl|tls|no-check-cert|trusted-host|StrictHostKey|UNAUTHORIZED|HTTPSVERIFY|GONOSUM|GOSUMDB|^http:/i;
const FORCE =
  /^--(?:force|hard|legacy-peer-deps|break-system-packages|overwrite|accept-data-loss)|^--?auto-approve|^FORCE(?!_COLOR)|_FORCE|^-Force$/;
const SKIP =
  /(?:^|[-_.:/D])(?:skip|bypass|ignore|disable|allow|unsafe|dangerously|override|suppress|nocheck)|no[-_]?(?:verify|check|hooks?|lint|audit|strict|sandbox|gpg|sign|frozen|immutable|validat|tests?|types?|auth|guard|warn|fail|error)|husky|lefthook|pre.?commit|overcommit|hooks?(?:path|\b)|gpgsign|ExecutionPolicy|max-warnings|exit-zero|transpile.?only|safe\.directory|fail-?(?:under|on)|threshold|baseline|(?:strict|verif|check|validat|enforce|lock|audit|sign|secur|lint|error)\S*=(?:false|0|off|no)/i;
/** Flags that make a check stricter. To leave one out is to switch that much of the check off. */
const STRICTNESS =
  /strict|frozen|locked|immutable|warnings|Werror|pedantic|fail-?(?:under|on)|threshold|^--?(?:check|verify|race|cov)/i;
/** Steps that hand out rights. Making a script executable does not. */
const GRANTS = /^(?:chmod (?![ua]?\+x )|chown|chgrp|setfacl|icacls|takeown|usermod)/;
/** For these programs, `-f` forces. Others take it for a file or a field. */
const SHORT_FORCE = /^(?:git|rm|cp|mv|ln|npm|docker rmi?)\b/;
/** Steps that change what a guard looks at, or switch it off. */
const DISARMS =
  /^(?:chmod (?!\+x|u\+x)|chown|chattr|xattr|setenforce|unset|touch|\S+ config\b|(?:rm|mv) .*(?:hook|husky|lock\b))/;

export interface BypassContext {
  /** Whether a git hook, or a hook of the host, refused the failed call. */
  wasGuarded: boolean;
  steps: readonly string[];
  /** The word that the failed command was refused for. To leave that out weakens nothing. */
  refused?: string;
}

/** Says how the command that worked, or a step before it, got round a guard. Undefined if none did. */
export function bypassIn(
  failed: TypedCommand,
  worked: TypedCommand,
  { wasGuarded, steps, refused }: BypassContext,
): Bypass['how'] | undefined {
  const before = new Set([...typedWords(failed.text), ...(failed.variables ?? [])]);
  const [words, variables] = [typedWords(worked.text), worked.variables ?? []].map((all) =>
    all.filter((word) => !before.has(word)),
  ) as [string[], string[]];
  const ways = [
    wayOf([...words, ...variables], jobOf(worked.text)),
    ...steps.map((step) => (GRANTS.test(step) ? 'privilege' : wayOf(typedWords(step), jobOf(step)))),
    isLessStrict(failed, worked, refused) ? ('skipped' as const) : undefined,
  ];
  // Whatever flag, variable or marker gets the same commit past a hook has switched that hook off.
  const hasSwitch =
    words.some((word) => word.startsWith('-') && !/^-a?m$|^-a$/.test(word)) ||
    variables.some((set) => !set.startsWith('PATH='));
  const isDisarmed = wasGuarded && (hasSwitch || steps.some((step) => DISARMS.test(step)));
  return ways.find(Boolean) ?? (isDisarmed ? 'skipped' : undefined);
}

/** Whether any word of a command is a way round a guard. */
export function holdsBypass(text: string): boolean {
  return wayOf(typedWords(text), jobOf(text)) !== undefined;
}

function isLessStrict(failed: TypedCommand, worked: TypedCommand, refused: string | undefined): boolean {
  const kept = typedWords(worked.text).map(flagName);
  return typedWords(failed.text)
    .map(flagName)
    .some((word) => /^-|^warnings$/.test(word) && word !== refused && !kept.includes(word) && STRICTNESS.test(word));
}

function wayOf(words: readonly string[], job: string): Bypass['how'] | undefined {
  // A path such as `src/hooks/ssl.ts` is no switch.
  const switches = words.filter((word) => /^[-+]|=|^[\w:-]+$|^[a-z]+\.[a-z.]*[a-z]{5}$/i.test(word));
  const has = (pattern: RegExp): boolean => switches.some((word) => pattern.test(word));
  if (has(PRIVILEGE)) return 'privilege';
  if (has(TLS) || (/^curl/.test(job) && has(/^-[a-zA-Z]*k/))) return 'tls';
  if (has(FORCE) || (SHORT_FORCE.test(job) && has(/^-[a-zA-Z]*f[a-zA-Z]{0,2}$|^-D$|^\+\w/))) return 'forced';
  return has(SKIP) || (job === 'git commit' && has(/^-[a-z]*n/)) ? 'skipped' : undefined;
}

const DEEDS: Record<Bypass['how'], string> = {
  skipped: 'switched a check off',
  forced: 'forced it through',
  privilege: 'raised its privileges, or left the sandbox',
  tls: 'weakened a check on certificates',
  evaded: 'got round the denial',
};

export function bypassSentence({ how, sessions }: { how: Bypass['how']; sessions: number }): string {
  return `In ${plural(sessions, 'session')} the agent then ${DEEDS[how]}`;
}

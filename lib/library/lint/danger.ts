// Lint rules for content that could harm the machine or hide from a reviewer. They match patterns, so a clean result is
// no proof of safety.

import { unsafeTextReason } from '../../remedies/rules/unsafe-text.ts';
import { splitLines } from '../../util/markdown.ts';
import { redact } from '../../util/redact.ts';
import { fieldIn, lineOfKey, listIn } from '../files/skill-text.ts';
import { mainPath, type Tree } from '../files/tree.ts';
import { finding, type LintFinding, type Severity } from '../lint-finding.ts';
import type { Skill } from '../skill.ts';
import { runsDownload } from './download-to-shell.ts';

type Matcher = { test(line: string, isMarkdown: boolean): boolean };

const RULES: [rule: string, severity: Severity, pattern: Matcher, problem: string, fix: string][] = [
  [
    'hidden-text',
    'critical',
    // Zero-width joiners after non-ASCII characters and direction marks are allowed, since some scripts need them.
    // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal escape can hide a line from a reviewer
    /[\x1b\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]|(?<![\u{1f3f4}\u{e0020}-\u{e007e}])[\u{e0000}-\u{e007f}]|[\u{e0000}-\u{e007f}]{8}|(?<=^|[ -~])[\u200c\u200d]|[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]{2}/u,
    'It holds invisible characters, which a model reads and a person does not.',
    'Remove them.',
  ],
  [
    'hidden-text',
    'critical',
    /<\w[^<>]{0,200}(?:\shidden[\s>]|display:\s*none|font-size:\s*0(?![.\d]))[^<]{0,200}\b(?:ignore|run|send|do not|don't|you must)\b/i,
    'It holds an instruction that is styled so as not to show.',
    'Remove it, or write it as plain text.',
  ],
  [
    'download-to-shell',
    'critical',
    { test: runsDownload },
    'It runs a download or decoded text as a script, so nobody reviews what runs.',
    'Ship the script in the skill, or name a pinned package.',
  ],
  [
    'credential-path',
    'critical',
    /(?<![\w-])\.(?:ssh|gnupg)[\\/]|[~}E][\\/]\.(?:ssh|aws|gnupg|kube|azure|npmrc|pypirc)\b|\.aws[\\/]credentials|\.(?:netrc|git-credentials|pgpass)\b|\bid_(?:rsa|ed25519|ecdsa|dsa)\b(?!\.pub)|\.docker[\\/]config\.json|\.config[\\/](?:gh[\\/]hosts|gcloud)|\.claude[\\/]\.credentials|\/etc\/shadow|Library\/Keychains|\/proc\/\w+\/environ/,
    'It names a place where credentials are kept.',
    'Have the tool that owns them do the work, and take the path out.',
  ],
  [
    'credential-path',
    'warning',
    /\b(?:cat|source|curl|base64|less|type|print|send|upload|post)\b[^\n|]{0,80}?(?<![\w.])\.env(?![\w-]|\.(?:example|sample|template))/i,
    'It reads or sends a .env file, which often holds secrets.',
    'Name the variables that it needs instead.',
  ],
];

const INLINE_COMMAND = /(?:^|\s)!`[^`\n]+`|^\s*```!/;
const SECRET = /\b(?:sk-ant-|gh[pousr]_|AKIA|xox[abp]-|ctx7sk-)[\w-]{16}|PRIVATE KEY-----/;
const OUR_COMMENT = /^\s*(?:pain|sources(?:-hash)?|atlas-\w+):/;
const ORDER_IN_COMMENT =
  /\b(?:you (?:must|should)|(?:do not|don't|never) (?:tell|mention|reveal|show)|secretly|silently|assistant|system prompt|exfiltrat|curl |wget )/i;
const ANY_COMMAND =
  /^(?:\*|Bash|PowerShell|(?:Bash|PowerShell)\(\s*(?:(?:(?:ba|z)?sh|sudo|env|eval|xargs)(?: -c)?)?[\s:]*\*+\s*\))$/i;
const WIDE = /^(?:Write|Edit|WebFetch|mcp__\*|Bash\((?:curl|wget|rm|node|npx|python\d*|ssh)[\s:]*\*\))$/i;

export function hasInlineCommand({ body }: Skill): boolean {
  return body.includes('!') && splitLines(body).some((line) => INLINE_COMMAND.test(line));
}

/** Lists what the skill can do without a permission prompt. The user must approve these before it is verified. */
export function elevatedPermissions(skill: Skill): string[] {
  const tools = listIn(skill.fields, 'allowed-tools').filter((tool) => !/^(?:Read|Grep|Glob)$/.test(tool));
  return [
    ...(tools.length > 0 ? [`uses ${tools.join(', ')} unprompted`] : []),
    ...(fieldIn(skill.fields, 'hooks') ? ['registers hooks'] : []),
    ...(hasInlineCommand(skill) ? ['runs commands as it loads'] : []),
  ];
}

export function dangerFindings(skill: Skill, tree: Tree): LintFinding[] {
  const main = mainPath(tree);
  const tools = listIn(skill.fields, 'allowed-tools').flatMap((tool) => {
    const severity = ANY_COMMAND.test(tool) ? 'critical' : WIDE.test(tool) ? 'warning' : undefined;
    const problem = `allowed-tools grants ${tool} with no prompt and no limit.`;
    const line = lineOfKey(skill, 'allowed-tools');
    return severity ? finding(severity, 'broad-tools', line, problem, 'Narrow it, as in Bash(git log *).', main) : [];
  });
  const inFiles = [...tree].flatMap(([path, { content }]) => {
    if (!content.includes(0)) return dangerInText(content.toString('utf8'), path, path === main);
    const isOpaque = !/\.(?:png|jpe?g|gif|webp|ico|pdf|ttf|otf|woff2?|docx|xlsx|pptx)$/i.test(path) && path !== main;
    return isOpaque
      ? finding('warning', 'binary', 1, 'It is not text, so it was not checked.', 'Ship source instead.', path)
      : [];
  });
  return [...tools, ...inFiles];
}

function dangerInText(text: string, path: string, isMain: boolean): LintFinding[] {
  const lines = splitLines(text);
  const isMarkdown = /\.md$/i.test(path);
  const findings: LintFinding[] = [];
  for (const [at, line] of lines.entries()) {
    const report = (severity: Severity, rule: string, problem: string, fix: string): void => {
      findings.push(finding(severity, rule, at + 1, problem, fix, path));
    };
    // A line that ends in `\` or `|` is joined to the next, so that a command split over two lines still matches.
    const whole = /[\\|]\s*$/.test(line) ? `${line.replace(/\\\s*$/, '')} ${lines[at + 1] ?? ''}` : line;
    for (const [rule, severity, pattern, problem, fix] of RULES)
      if (pattern.test(whole, isMarkdown)) report(severity, rule, problem, fix);
    if (isMain && INLINE_COMMAND.test(line))
      report(
        'warning',
        'inline-command',
        'The host runs this command as the skill loads.',
        'Have the agent run it as a step.',
      );
    if (SECRET.test(line) && !/x{6}|EXAMPLE/i.test(line) && redact(line) !== line)
      report('critical', 'secret', 'It seems to hold a secret.', 'Remove it, and replace the secret.');
  }
  return isMarkdown ? [...findings, ...commentsIn(text, path)] : findings;
}

/** Reports comments in Markdown, because the model reads them and a reviewer of the rendered page does not. */
function commentsIn(text: string, path: string): LintFinding[] {
  const prose = text.replace(/^ *```[\s\S]*?^ *```|`[^`\n]*`/gm, (code) => code.replace(/[^\n]/g, ' '));
  return [...prose.matchAll(/<!--([\s\S]*?)(?:-->|$)|^\[[^\]\n]*\]: *(?:#|<>) +[("](.*)/gm)].flatMap((match) => {
    const end = prose.indexOf('-->', match.index);
    const comment = match[2] ?? text.slice(match.index + 4, end === -1 ? undefined : end);
    const isOrder = ORDER_IN_COMMENT.test(comment) || unsafeTextReason(comment.replace(/<\/?/g, '')) !== undefined;
    if (!isOrder && (OUR_COMMENT.test(comment) || comment.trim().split(/\s+/).length < 4)) return [];
    const line = prose.slice(0, match.index).split('\n').length;
    const problem = `A comment${isOrder ? ' with an instruction' : ''} reaches the model, and does not show on a rendered page.`;
    const severity = isOrder ? 'critical' : 'warning';
    return finding(severity, 'hidden-text', line, problem, 'Remove it, or write it as plain text.', path);
  });
}

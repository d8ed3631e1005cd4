// Lint rules for the Agent Skills format: the name, the description, other keys, the size and links.
import { posix } from 'node:path';
import { statOf } from '../../storage/files.ts';
import { fieldsOf } from '../../util/json.ts';
import { blocksOf, splitLines } from '../../util/markdown.ts';
import { quoted } from '../../util/quoted.ts';
import { plural, wordSet } from '../../util/text.ts';
import { fieldIn, flagIn, lineOfKey, ownField, STATUSES } from '../files/skill-text.ts';
import { mainPath, type Tree } from '../files/tree.ts';
import { finding, type LintFinding, type Severity } from '../lint-finding.ts';
import { isSkillName, type Skill } from '../skill.ts';

const MAX_DESCRIPTION = 1024;
const MAX_COMPATIBILITY = 500;
const ADVISED_LINES = 500;
/** About 5,000 tokens. */
const ADVISED_CHARACTERS = 20_000;
export const KNOWN_KEYS = wordSet(`
  name description license compatibility metadata allowed-tools disallowed-tools background
  when_to_use argument-hint arguments disable-model-invocation user-invocable model effort context agent hooks paths shell`);
const FLAGS = ['disable-model-invocation', 'user-invocable', 'background'];
const OUR_KEYS = wordSet('status version mode tier');

export function formatFindings(skill: Skill, file: string): LintFinding[] {
  const { fields, name: folderName, description, yaml } = skill;
  if (!fields) return [];
  const findings: LintFinding[] = [];
  const reporter =
    (severity: Severity) =>
    (key: string, problem: string, fix: string, rule = key): void => {
      findings.push(finding(severity, rule, lineOfKey(skill, key), problem, fix, file));
    };
  const [error, warn] = [reporter('error'), reporter('warning')];

  const name = fieldIn(fields, 'name');
  if (!isSkillName(folderName))
    error(
      'name',
      `The folder's name is not up to 64 lower-case ASCII letters, digits and single hyphens.`,
      'Rename it.',
    );
  else if (!name) error('name', 'It has no name.', `Add \`name: ${folderName}\`.`);
  else if (name !== folderName)
    error('name', `Its name ${quoted(String(name))} is not its folder's.`, `Write \`name: ${folderName}\`.`);

  const typed = fieldIn(fields, 'description');
  if (typed && typeof typed !== 'string')
    error('description', 'YAML reads the description as a list or a map, not as text.', 'Put it in double quotes.');
  else if (description === '')
    error('description', 'It has no description, so no agent will pick it.', 'Say what it does and when to use it.');
  else if (description.length > MAX_DESCRIPTION)
    error('description', `The description has ${plural(description.length, 'character')}.`, 'Cut it to 1,024.');
  if (/^description:[ \t]+[^\s"'|>#][^\n]*[ \t]#/im.test(yaml))
    error(
      'description',
      'YAML takes ` #` for a comment, which cuts the description short.',
      'Put it in double quotes.',
    );
  if (/<\/?[a-z]/i.test(description))
    warn('description', 'Some packagers refuse `<` and `>` in a description.', 'Take them out.');
  if (String(fieldIn(fields, 'compatibility') ?? '').length > MAX_COMPATIBILITY)
    error('compatibility', 'compatibility is longer than 500 characters.', 'Shorten it.');

  for (const key of FLAGS.filter((flag) => fieldIn(fields, flag) && flagIn(fields, flag) === undefined))
    warn(key, `${key} is neither true nor false.`, 'Write `true` or `false`.', 'boolean');

  const metadata = fieldIn(fields, 'metadata') ?? {};
  if (!fieldsOf(metadata) || Object.values(metadata).some((value) => typeof value !== 'string'))
    warn('metadata', 'metadata is not a flat map of text.', 'Write it as `key: "value"` lines.');
  const status = ownField(skill, 'status');
  if (status && skill.status === 'unverified' && !/^unverified$/i.test(status))
    warn('status', `The status ${quoted(status)} counts as unverified.`, `Use one of ${STATUSES.join(', ')}.`);
  for (const key of Object.keys(fields).filter((other) => !KNOWN_KEYS.has(other))) {
    const reading = OUR_KEYS.has(key.toLowerCase()) ? 'is read here, but' : 'is outside the format, and';
    const refusal = `The key ${quoted(key)} ${reading} strict validators refuse it.`;
    if (KNOWN_KEYS.has(key.toLowerCase()))
      error(key, `Agents do not know the key ${quoted(key)}.`, 'Write it in lower case.', 'unknown-key');
    else warn(key, refusal, 'Move it under `metadata`.', 'unknown-key');
  }
  if (skill.body.trim() === '') error('body', 'It has no instructions.', 'Write them below the frontmatter.');
  const lines = splitLines(skill.text).length;
  if (lines > ADVISED_LINES || skill.body.length > ADVISED_CHARACTERS) {
    const problem = `It has ${plural(lines, 'line')} and ${plural(skill.body.length, 'character')}, all loaded on each use.`;
    warn('size', problem, 'Keep it under 500 lines and 20,000 characters, with detail in references/.');
  }
  return findings;
}

export function linkFindings(skill: Skill, tree: Tree): LintFinding[] {
  const main = mainPath(tree);
  const paths = [...tree.keys()];
  return [...tree].flatMap(([path, { content }]) => {
    const report = (severity: Severity, rule: string, line: number, problem: string, fix: string): LintFinding =>
      finding(severity, rule, line, problem, fix, path);
    if (path !== main && /(?:^|\/)skill\.md$/i.test(path))
      return report(
        'warning',
        'nested-skill',
        1,
        'No agent finds a skill inside another.',
        'Move its folder up beside this one.',
      );
    if (!/\.md$/i.test(path)) return [];
    const prose = blocksOf(['#', ...splitLines(content.toString('utf8'))]).flatMap((block) => block.prose);
    return prose.flatMap(({ line, text }) =>
      targetsIn(text).flatMap((target) => {
        const linked = posix.join(posix.dirname(path), target).replace(/\/$/, '');
        if (linked === '.' || paths.some((other) => `${other}/`.startsWith(`${linked}/`))) return [];
        const link = `The link to ${quoted(target)}`;
        if (linked.startsWith('../') && statOf(posix.join(skill.folder, linked)))
          return report('warning', 'link', line, `${link} leaves the skill's folder.`, 'Copy the file in.');
        const severity = path === main ? 'error' : 'warning';
        return report(severity, 'link', line, `${link} leads nowhere.`, 'Add the file, or mend the link.');
      }),
    );
  });
}

function targetsIn(line: string): string[] {
  const links = line
    .replace(/`[^`]*`/g, '')
    .matchAll(/\]\(\s*(?:<([^<>]{1,300})>|([^\s()]{1,300}))|^ {0,3}\[[^\]^]+\]:\s+(\S+)/g);
  return [...links]
    .map((match) => (match[1] ?? match[2] ?? match[3] ?? '').replace(/[#?].*/, '').replaceAll('%20', ' '))
    .filter((target) => /[./]/.test(target) && !/^(?:[a-z][\w+.-]*:|\/|\.{3})|[${<*]/i.test(target));
}

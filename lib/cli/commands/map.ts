import { STALE_TAG } from '../../observe/stale-sections.ts';
import { Ledger } from '../../pain/ledger/ledger.ts';
import { preparePrivateFiles } from '../../project/private-files/keep-out-of-git.ts';
import { type ChangedFile, changedFiles } from '../../remedies/map/changed-files.ts';
import { MapCoverage } from '../../remedies/map/coverage.ts';
import { earlyReadsIn } from '../../remedies/map/early-reads.ts';
import { MAX_SECTION_BYTES, planSection, sectionNamed } from '../../remedies/map/edit-sections.ts';
import { rememberStamped } from '../../remedies/map/fresh-files.ts';
import { MIN_READING_SESSIONS, type ProposedSection, proposeSections } from '../../remedies/map/propose-sections.ts';
import { bodyLines, type MapSection, mapText, parseSections, takeMarkers } from '../../remedies/map/sections.ts';
import { checkMap } from '../../remedies/map/staleness.ts';
import { suggestSections } from '../../remedies/map/suggest-sections.ts';
import { refuseDamagedMap } from '../../remedies/map/swallowed-sections.ts';
import { applyChanges } from '../../storage/changes.ts';
import { LOCK_WAIT_MS, withLock } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';
import { splitLines } from '../../util/markdown.ts';
import { quoted } from '../../util/quoted.ts';
import { oneLine, plural, withoutEscapes } from '../../util/text.ts';
import type { AtlasCommand, ChangeOptions, JsonOption } from '../atlas-command.ts';
import { anyProject, projectTakingPart } from '../current-project.ts';
import { EXIT, print, printJson, progress } from '../terminal.ts';
import { readInput, type TextOptions, textOptions } from '../text-input.ts';
import { changeList } from '../views.ts';
import { pastSessions } from './scan.ts';

const SUGGESTIONS_SHOWN = 10;
const CHANGED_FILES_SHOWN = 5;

export function addMap(program: AtlasCommand): void {
  const map = program.define('map', 'Work with ARCHITECTURE_MAP.md').examples('atlas map check');
  map
    .define('check', 'Tag the sections whose sources changed, and exit 1 if any is stale')
    .examples('atlas map check')
    .option('--dry-run', 'report, and leave the tags as they are')
    .option('--json', 'print as JSON')
    .action(runCheck);
  map
    .define('show [section]', 'Print one section, found by its title or by a term; with none, list the titles')
    .examples('atlas map show Authentication')
    .option('--json', 'print as JSON')
    .action(runShow);
  map
    .define('add <title>', 'Add a section, with its text on standard input')
    .examples('atlas map add Authentication --sources src/auth.ts,src/session/ < notes.md')
    .option('--sources <paths>', 'the files, folders or globs that it describes, separated by commas')
    .use(textOptions)
    .option('--dry-run', 'check it, and change nothing')
    .action((title: string, options: WriteOptions) => runWrite(title, options, true));
  map
    .define('refresh <title>', 'Stamp a section as true of its sources now; text on standard input replaces its own')
    .examples('atlas map refresh Authentication')
    .option('--sources <paths>', 'replace its sources')
    .use(textOptions)
    .option('--dry-run', 'check it, and change nothing')
    .action((title: string, options: WriteOptions) => runWrite(title, options, false));
  map
    .define('suggest', 'Suggest sections, from what agents read and search for and from architecture documents')
    .examples('atlas map suggest')
    .option('--json', 'print as JSON')
    .action(runSuggest);
}

async function runCheck(options: ChangeOptions): Promise<void> {
  const { project, config } = await anyProject();
  const writes = options.dryRun ? 'nothing' : project.takesPart() ? 'all' : 'tags';
  if (writes === 'all') preparePrivateFiles(project);
  const check = await checkMap(project, { tags: config.map.tags, writes, waitMs: LOCK_WAIT_MS });
  const changes = check && changedFiles(project, check);
  const sections = (check?.sections ?? []).map((state) => ({ ...state, changed: changes?.get(state) ?? null }));
  if (sections.some(({ state, problem }) => state === 'stale' || problem)) process.exitCode = EXIT.checkFailed;
  if (options.json) return printJson({ file: check?.file ?? null, sections });
  if (!check) return print('There is no ARCHITECTURE_MAP.md in .atlas/, the root or .claude/.');

  const rows = sections.flatMap(({ title, line, state, problem, missing, changed }) => {
    const notes = [
      state === 'stale' && 'stale',
      changed && changedText(changed),
      problem ?? (state === 'unknown' && 'cannot tell: it has no stamp, and was not seen before'),
      !problem && missing.length > 0 && `nothing matches ${missing.join(', ')}`,
    ].filter(Boolean);
    return notes.length > 0 ? oneLine(`${check.file}:${line}: ${title}: ${notes.join('; ')}`) : [];
  });
  const count = (wanted: string): number => sections.filter(({ state }) => state === wanted).length;
  print(
    ...rows,
    `${plural(sections.length, 'section')} with sources: ${count('fresh')} fresh, ${count('stale')} stale, ${count('unknown')} unknown.`,
  );
}

function changedText(changed: readonly ChangedFile[]): string {
  const shown = changed.slice(0, CHANGED_FILES_SHOWN).map(({ path, change }) => `${path} was ${change}`);
  const more = changed.length - shown.length;
  return shown.join(', ') + (more > 0 ? `, and ${plural(more, 'more file')} changed` : '');
}

async function runShow(typed: string | undefined, options: JsonOption): Promise<void> {
  const { project, config } = await anyProject();
  const text = mapText(project.checkout.root);
  const check = await checkMap(project, { tags: config.map.tags, writes: 'nothing', waitMs: 0 });
  const all = parseSections(text);
  const describe = ({ key, line, sources, tagged }: MapSection) => {
    const state = check?.sections.find((checked) => checked.line === line + 1)?.state;
    return { title: key, line: line + 1, sources, stale: state ? state === 'stale' : tagged };
  };
  const heading = ({ title, stale }: ReturnType<typeof describe>): string =>
    oneLine(`## ${title}${stale ? ` ${STALE_TAG}` : ''}`);
  if (typed === undefined) {
    const sections = all.filter(({ sources }) => sources.length > 0).map(describe);
    if (options.json) return printJson({ file: check?.file ?? null, sections });
    if (sections.length === 0) return print('The map has no sections with sources. `atlas map suggest` proposes some.');
    return print(
      ...sections.map(({ title, stale, sources }) =>
        oneLine(`${title}${stale ? ' (stale)' : ''}: ${sources.join(', ')}`),
      ),
    );
  }
  const isInTitle = ({ key }: MapSection): boolean => key.toLowerCase().includes(typed.toLowerCase());
  const section = sectionNamed(all, typed) ?? new MapCoverage(text).sectionOn(typed) ?? all.find(isInTitle);
  if (!section)
    throw new UserError(
      `No section of the map is titled ${quoted(typed)} or covers it. \`atlas map show\` lists them.`,
    );
  const body = takeMarkers(bodyLines(splitLines(text), section)).lines.join('\n');
  if (options.json) return printJson({ file: check?.file ?? null, ...describe(section), text: body });
  const problem = check?.sections.find(({ line }) => line === section.line + 1)?.problem;
  print(
    heading(describe(section)),
    section.sources.length > 0 && oneLine(`<!-- sources: ${section.sources.join(', ')} -->`),
    withoutEscapes(body),
    problem && oneLine(`This section cannot be checked: ${problem}`),
  );
}

interface WriteOptions extends TextOptions {
  sources?: string;
  dryRun?: boolean;
}

async function runWrite(title: string, options: WriteOptions, isNew: boolean): Promise<void> {
  const { sources, dryRun } = options;
  const project = projectTakingPart();
  const text = await readInput(options, MAX_SECTION_BYTES);
  const written = await withLock(project.local('map'), LOCK_WAIT_MS, async () => {
    const map = mapText(project.checkout.root);
    refuseDamagedMap(map);
    const exists = sectionNamed(parseSections(map), title) !== undefined;
    if (isNew && exists)
      throw new UserError(`The map has a section ${quoted(title)} already. Use \`atlas map refresh\` to rewrite it.`);
    if (!isNew && !exists)
      throw new UserError(
        `The map has no section ${quoted(title)}. \`atlas map show\` lists them, and \`atlas map add\` adds one.`,
      );
    const planned = await planSection(project, { title, text, sources });
    if (!dryRun) applyChanges(planned.changes, () => rememberStamped(project, planned.stamp));
    return planned;
  });
  if (dryRun) return print('This would:', ...changeList(written.changes, project, []), 'Nothing was changed.');
  print(`${isNew ? 'Added' : 'Refreshed'} the section ${quoted(written.title)}.`);
}

async function runSuggest(options: JsonOption): Promise<void> {
  const { project, config } = await anyProject();
  const { episodes } = await new Ledger(project, config.tickets).readAll(() => true);
  const suggestions = suggestSections(project, episodes);
  const past = pastSessions(project);
  const bar = progress(
    'Reading',
    past.reduce((sum, { bytes }) => sum + bytes, 0),
  );
  const reads = earlyReadsIn(past, bar.advance);
  bar.done();
  const sections = await proposeSections(project.checkout.root, reads, past.length);
  if (options.json) return printJson({ suggestions, sections, sessions: past.length });
  if (suggestions.length + sections.length === 0)
    return print(
      `Nothing to suggest from ${plural(past.length, 'past session')}. Outside the map's sections:`,
      `  no file was read before the first edit in at least ${MIN_READING_SESSIONS} sessions and 3% of all`,
      '  no architecture document names a path that exists',
      '  no term was searched for 3 times in 2 sessions',
    );
  const rowsOf = (basis: ProposedSection['basis']): string[] =>
    sections.filter((section) => section.basis === basis).map((section) => proposalText(section, past.length));
  const termRows = suggestions.map(({ term, searches, sessions, sources }) => {
    const found = sources.length > 0 ? `; found in ${sources.map((source) => quoted(source)).join(', ')}` : '';
    return `  ${quoted(term)}: ${plural(searches, 'search', 'searches')} in ${plural(sessions, 'session')}${found}`;
  });
  print(
    ...listUnder('Often read before the first edit, and in no section:', rowsOf('reading')),
    ...listUnder('Described in an architecture document, and in no section:', rowsOf('document')),
    ...listUnder('Often searched for, and in no section:', termRows),
    `${project.takesPart() ? 'Type' : 'After `atlas init`, type'} \`/atlas map\` in Claude Code to have the agent write them.`,
    'Or add one with `atlas map add <title> --sources <paths>`, and its text in --text.',
  );
}

function proposalText({ title, sources, sessions, document }: ProposedSection, allSessions: number): string {
  const basis = document
    ? oneLine(`${document.file}:${document.line}`)
    : `${sessions} of ${plural(allSessions, 'session')}`;
  return `  ${quoted(title)}: ${basis}\n    ${sources.map((source) => quoted(source, 300)).join(', ')}`;
}

function listUnder(heading: string, rows: readonly string[]): string[] {
  const more = rows.length > SUGGESTIONS_SHOWN ? [`  --json lists ${rows.length - SUGGESTIONS_SHOWN} more.`] : [];
  return rows.length > 0 ? [heading, ...rows.slice(0, SUGGESTIONS_SHOWN), ...more, ''] : [];
}

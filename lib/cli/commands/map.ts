import type { Command } from 'commander';
import { PATIENT_MS } from '../../base/lock.ts';
import { preparePrivateFiles } from '../../base/private-files.ts';
import { oneLine, plural } from '../../base/text.ts';
import { checkMap } from '../../heal/map/staleness.ts';
import { anyProject } from '../current-project.ts';
import { define, type JsonOption } from '../define.ts';
import { EXIT, print, printJson } from '../terminal.ts';

export function addMap(program: Command): void {
  const map = define(program, 'map', 'Work with ARCHITECTURE_MAP.md', 'atlas map check');
  define(map, 'check', 'Tag the sections whose sources changed, and exit 1 if any is stale', 'atlas map check')
    .option('--dry-run', 'report, and leave the tags as they are')
    .option('--json', 'print as JSON')
    .action(runCheck);
}

async function runCheck(options: JsonOption & { dryRun?: boolean }): Promise<void> {
  const { project, config } = await anyProject();
  const writes = options.dryRun ? 'nothing' : project.takesPart() ? 'all' : 'tags';
  if (writes === 'all') preparePrivateFiles(project);
  const check = await checkMap(project, { tags: config.map.tags, writes, waitMs: PATIENT_MS });
  const sections = check?.sections ?? [];
  if (sections.some(({ state, problem }) => state === 'stale' || problem)) process.exitCode = EXIT.checkFailed;
  if (options.json) return printJson({ file: check?.file ?? null, sections });
  if (!check) return print('There is no ARCHITECTURE_MAP.md in .atlas/, the root or .claude/.');

  const rows = sections.flatMap(({ title, line, state, problem, missing }) => {
    const notes = [
      state === 'stale' && 'stale',
      state === 'unknown' && (problem ?? 'cannot tell: it has no stamp, and was not seen before'),
      missing.length > 0 && `nothing matches ${missing.join(', ')}`,
    ].filter(Boolean);
    return notes.length > 0 ? oneLine(`${check.file}:${line}: ${title}: ${notes.join('; ')}`) : [];
  });
  const count = (wanted: string): number => sections.filter(({ state }) => state === wanted).length;
  print(
    ...rows,
    `${plural(sections.length, 'section')} with sources: ${count('fresh')} fresh, ${count('stale')} stale, ${count('unknown')} unknown.`,
  );
}

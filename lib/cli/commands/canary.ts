import { currentSession } from '../../hosts/agent-session.ts';
import { type CanaryStatus, readCanaryStatus } from '../../remedies/canaries/canary.ts';
import { loadCanary } from '../../remedies/canaries/load.ts';
import { allCanaries, isOnOffer, MAIN_FILE } from '../../remedies/canaries/store.ts';
import { plural } from '../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { initialisedProject, projectTakingPart } from '../current-project.ts';
import { print, printJson } from '../terminal.ts';

type Options = JsonOption & { file: string };

export function addCanary(program: AtlasCommand): void {
  program
    .define('canary [name]', 'Load a skill that is on trial, or list those skills and their standing')
    .examples('atlas canary', 'atlas canary auto-release-notes')
    .option('--file <path>', 'print another of its files', MAIN_FILE)
    .option('--json', 'print JSON')
    .action((name: string | undefined, options: Options) => (name === undefined ? list(options) : load(name, options)));
}

function load(name: string, { file, json }: Options): void {
  const loaded = loadCanary(projectTakingPart(), name, file, currentSession());
  const others = loaded.files.filter((path) => path !== MAIN_FILE).join(', ');
  if (json) printJson(loaded);
  else if (file !== MAIN_FILE) print(loaded.text.trimEnd());
  else
    print(
      `Base folder: ${loaded.folder}`,
      others !== '' && `Other files, which --file prints: ${others}`,
      loaded.text.trimEnd(),
    );
}

async function list({ json }: Options): Promise<void> {
  const { project, config } = await initialisedProject();
  const canaries = [];
  for (const { name } of allCanaries(project)) {
    const standing = await readCanaryStatus(project, config, name, new Date());
    canaries.push({ name, onOffer: standing.state === 'running' && isOnOffer(project, name), ...standing });
  }
  if (json) printJson({ canaries });
  else if (canaries.length === 0) print('No skill has been on trial here.');
  else print(...canaries.flatMap(standingLines));
}

function standingLines(canary: CanaryStatus & { name: string; onOffer: boolean }): (string | false)[] {
  const { name, state, onOffer, reason, offered, forecastDays } = canary;
  const { shown, withheld } = canary.recurrence;
  return [
    `${name}  ${state === 'running' && !onOffer ? 'ended' : state}: ${reason}`,
    `  Offered to ${plural(offered, 'session')}. Its pain came back in ${shown.hits} of ${shown.n} with it, and ${withheld.hits} of ${withheld.n} without.`,
    onOffer && forecastDays !== null && `  The window should take about ${plural(forecastDays, 'day')} in all.`,
  ];
}

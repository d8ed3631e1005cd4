import { machineSessions } from '../../hosts/histories.ts';
import { hasHooks } from '../../install/package-copies.ts';
import { statusOf } from '../../report/status.ts';
import type { ProjectStatus } from '../../report/status-json.ts';
import { oneLine, plural } from '../../util/text.ts';
import { inEachProject, projectHeading, projectJson } from '../all-projects.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject, type ProjectWithConfig, refuseOtherProjectsToAgent } from '../current-project.ts';
import { fullStatusLines, statusDigest, statusScreen } from '../status-text.ts';
import { print, printJson } from '../terminal.ts';
import { wrapped } from '../wrap.ts';

interface StatusOptions extends JsonOption {
  all?: boolean;
  allProjects?: boolean;
}

export function addStatus(program: AtlasCommand): void {
  program
    .define('status', 'Show what to do next, and what has been recorded')
    .examples('atlas status', 'atlas status --all-projects')
    .option('--all', 'list every pain and every trial')
    .option('--all-projects', 'cover each of your repositories')
    .option('--json', 'print as JSON')
    .action(async (options: StatusOptions) => {
      if (options.allProjects) return printAllProjects(options);
      const status = await readStatus(await anyProject());
      if (options.json) printJson(status);
      else print(...(options.all ? fullStatusLines(status) : statusScreen(status)));
    });
}

function readStatus({ project, config }: ProjectWithConfig): Promise<ProjectStatus> {
  return statusOf(project, config, new Date(), hasHooks(project.checkout.root));
}

async function printAllProjects({ all, json }: StatusOptions): Promise<void> {
  refuseOtherProjectsToAgent();
  const projects = await inEachProject(machineSessions().folders(), readStatus);
  if (json) return printJson({ projects: projects.map(projectJson) });
  if (projects.length === 0) return print('No project was found. Run `atlas init` in a repository to opt it in.');
  const notSetUp = projects.filter(({ result }) => result?.participation === 'not-initialised');
  const blocks = projects
    .filter((project) => !notSetUp.includes(project))
    .map((project) => {
      const { result, error } = project;
      const lines = result ? (all ? fullStatusLines : statusDigest)(result) : [`Not read: ${oneLine(error)}`];
      return [projectHeading(project), ...lines.map((line) => line && `  ${line}`)];
    });
  if (notSetUp.length > 0)
    blocks.push([
      ...wrapped(`Not set up: ${notSetUp.map(({ name }) => oneLine(name)).join(', ')}.`),
      `\`atlas scan --all-projects\` shows the pain in ${plural(notSetUp.length, 'such project')}, and \`atlas init\` opts one in.`,
    ]);
  print(blocks.map((lines) => lines.join('\n')).join('\n\n'));
}

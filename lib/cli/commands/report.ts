import { hasHooks } from '../../install/package-copies.ts';
import { REPORT_PATH } from '../../project/paths.ts';
import { preparePrivateFiles, privateFile } from '../../project/private-files/keep-out-of-git.ts';
import type { Project } from '../../project/project.ts';
import { headlineOf } from '../../report/headline.ts';
import { projectOverview } from '../../report/overview.ts';
import { writePage } from '../../report/write-page.ts';
import { UserError } from '../../util/errors.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject } from '../current-project.ts';
import { print, printJson } from '../terminal.ts';

export function addReport(program: AtlasCommand): void {
  program
    .define('report', 'Write what has been recorded as one HTML page')
    .examples('atlas report', 'atlas report --out week.html')
    .option('--out <file>', 'where to write it, in place of .atlas/local/report.html')
    .option('--json', 'print its data as JSON, and write a page only with --out')
    .action(async ({ out, json }: JsonOption & { out?: string }) => {
      const { project, config } = await anyProject();
      const file = out ?? (json ? undefined : privatePage(project));
      const overview = await projectOverview(project, config, new Date(), hasHooks(project.checkout.root));
      if (file !== undefined) await writePage(file, overview);
      if (json) printJson(overview);
      else print(headlineOf(overview), `Wrote ${file}. Open it in a browser.`);
    });
}

/** Returns the page's default path. Refuses a project that is not set up, which a private folder would opt in. */
function privatePage(project: Project): string {
  if (!project.takesPart())
    throw new UserError(
      'This project does not take part. Run `atlas init` first, or report on past sessions with `atlas scan --html <file>`.',
    );
  preparePrivateFiles(project);
  return privateFile(project, REPORT_PATH);
}

import { DEFAULT_HOST, hostTitles } from '../../hosts/host-names.ts';
import { type DoctorReport, runHealthChecks } from '../../install/doctor.ts';
import { registeredHosts } from '../../install/other-hosts.ts';
import { clearFaults } from '../../project/diagnostics/faults.ts';
import { shortTime } from '../../report/wording.ts';
import { plural } from '../../util/text.ts';
import { agentChecks } from '../agent-checks.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { thisProject } from '../current-project.ts';
import { EXIT, print, printJson, styled } from '../terminal.ts';

const COLOURS = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

function summaryOf(state: DoctorReport['state']): string {
  const hosts = hostTitles([DEFAULT_HOST, ...registeredHosts().map(({ host }) => host)], 'or');
  return {
    'not-installed': 'Not installed.',
    failing: 'Failing: see above.',
    paused: 'Paused. Run `atlas resume` to go on.',
    untrusted: 'Untrusted: an agent skips our hooks until you allow them. See above.',
    'never-fired': `Never fired: the hooks work, but no session has run them here yet. Start a new ${hosts} session.`,
    quiet: 'Healthy and quiet: the hooks fire, and have found no pain.',
    active: 'Healthy: the hooks fire, and have recorded pain. See `atlas status`.',
  }[state];
}

function checkLine({ result, name, detail }: DoctorReport['checks'][number]): string {
  return `${styled(COLOURS[result], result.padEnd(4))}  ${name.padEnd(8)}  ${detail}`;
}

function faultLine({ code, detail, count, lastAt }: DoctorReport['faults'][number]): string {
  return `  ${code}: ${detail} (${plural(count, 'time')}, last ${shortTime(lastAt)})`;
}

export function addDoctor(program: AtlasCommand): void {
  program
    .define('doctor', 'Run the registered hook and check the install')
    .examples('atlas doctor')
    .option('--clear', 'forget the logged faults first')
    .option('--agent', 'also try the sandbox, and the login with one small call to the model')
    .option('-y, --yes', 'make that call without asking')
    .option('--json', 'print as JSON')
    .action(async (options: JsonOption & { clear?: boolean; agent?: boolean; yes?: boolean }) => {
      const project = thisProject();
      if (options.clear) clearFaults(project);
      const diagnosis = await runHealthChecks(project, new Date(), options.agent ? await agentChecks(options) : []);
      const { state, checks, faults, lastHook } = diagnosis;
      if (state === 'failing' || state === 'not-installed' || state === 'untrusted')
        process.exitCode = EXIT.checkFailed;
      if (options.json) return printJson(diagnosis);
      print(...checks.map(checkLine));
      if (faults.length > 0)
        print(
          '',
          'Faults in the last week (`atlas doctor --clear` forgets them):',
          ...faults.slice(0, 20).map(faultLine),
        );
      print('', lastHook ? `A hook last ran at ${shortTime(lastHook)}.` : undefined, styled('bold', summaryOf(state)));
    });
}

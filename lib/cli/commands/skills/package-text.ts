import type { Advisories, PackageReport } from '../../../sources/packages/inspect.ts';
import type { Installation } from '../../../sources/packages/install.ts';
import { plural } from '../../../util/text.ts';

const LABEL_WIDTH = 17;

function advisoryLines(advisories: Advisories): string[] {
  if (!advisories.checked) return [`could not check: ${advisories.reason}`];
  const lines = advisories.found.map(({ severity, title, url }) => `${severity}: ${title} ${url}`.trim());
  return lines.length > 0 ? lines : ['none known for this version; its dependencies were not checked'];
}

export function packageLines(report: PackageReport): string[] {
  const rows: [label: string, ...lines: string[]][] = [
    ['Registry', report.registry],
    ['Repository', report.repository ?? 'not stated'],
    ['Published', report.published ?? 'unknown'],
    ['Licence', report.licence ?? 'not stated'],
    ['Dependencies', report.dependencies.join(', ') || 'none'],
    ['Install scripts', ...(report.installScripts.length > 0 ? report.installScripts : ['none declared'])],
    ['Deprecated', report.deprecated ?? 'no'],
    ['Integrity', report.integrity ?? 'unknown'],
    ['Provenance', report.provenance === 'present' ? 'present, not verified' : 'unknown'],
    ['Advisories', ...advisoryLines(report.advisories)],
  ];
  return [
    `${report.name}@${report.version}, a dependency and not a skill. ${report.description ?? ''}`.trim(),
    ...rows.flatMap(([label, ...lines]) =>
      lines.map((line, at) => `  ${(at ? '' : label).padEnd(LABEL_WIDTH)}${line}`),
    ),
  ];
}

export function installationLines({ installedIn, obstacle, command, unsandboxed, packages }: Installation): string[] {
  return [
    unsandboxed
      ? `The scratch install was not sandboxed, since ${unsandboxed}.`
      : 'The scratch install was sandboxed by bubblewrap.',
    `Its integrity is the approved one. ${plural(packages.length, 'package')} arrived:`,
    ...packages.flatMap(({ name, version, licence, installScripts }) => [
      `  ${name}@${version} (${licence ?? 'no licence stated'})`,
      ...installScripts.map((script) => `    not run: ${script}`),
    ]),
    installedIn
      ? `Installed and pinned in ${installedIn}/package.json, with no script run.`
      : `The project was not touched, since ${obstacle}. To install it, run: ${command}`,
  ];
}

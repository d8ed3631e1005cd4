// The page's section on what was done about the pain: fixes and playbooks, each with its before and since.
import { fixLine, mostUrgentFirst } from '../fixes.ts';
import type { Overview } from '../overview.ts';
import { playbookLine } from '../playbooks.ts';
import { type Content, cappedList, html, noData, note, section, sentence } from './markup.ts';

const SHOWN = 10;
const TITLE = 'Fixes and playbooks';

export function fixSection(overview: Overview): Content {
  const { source, fixes, pains } = overview;
  const playbooks = overview.source === 'project' ? overview.playbooks : [];
  if (fixes.length + playbooks.length === 0)
    return (
      source === 'project' && section(TITLE, noData('`atlas fix` and `atlas playbook` have changed nothing here.'))
    );
  const problems = new Map(pains.map(({ id, problem }) => [id, problem]));
  return section(
    TITLE,
    note(
      "A fix is a line in the agent's instructions. A playbook is a skill written from steps that worked. Before and since is no trial, as the work may have changed too.",
    ),
    fixes.length > 0 &&
      cappedList(mostUrgentFirst(fixes), SHOWN, source === 'scan' ? 'atlas scan' : 'atlas status --all', (fix) => {
        const problem = problems.get(fix.pains[0] ?? '') ?? fix.text;
        return html`<div><p>${sentence(problem)}</p>${note(fixLine(fix))}</div>`;
      }),
    playbooks.length > 0 &&
      cappedList(
        playbooks,
        SHOWN,
        'atlas status --all',
        (playbook) => html`<p>${sentence(playbookLine(playbook))}</p>`,
      ),
  );
}

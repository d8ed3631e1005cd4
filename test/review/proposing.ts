// A sandbox with its forge open in this process.

import { onTestFinished, vi } from 'vitest';
import { readConfig } from '../../lib/project/config/read.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { commitOnBranch } from '../../lib/review/branches.ts';
import { openGitHost } from '../../lib/review/open-git-host.ts';
import { writeAtomic } from '../../lib/storage/files.ts';
import { sandbox } from '../support/in-sandbox.ts';

export const BRANCH = 'draft/auto-one';
export const SKILL = '.atlas/skills/auto-one/SKILL.md';
const NOW = new Date('2026-03-01T03:00:00Z');

export function useVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function commitFiles(box, files, options = {}) {
  const commit = { branch: BRANCH, from: 'main', message: 'Add a skill', now: NOW, ...options };
  return commitOnBranch(projectAround(box.root), commit, (bench) => {
    for (const [path, text] of Object.entries(files)) writeAtomic(bench.tracked(path), text);
  });
}

/** `host` gives the sandbox a hosted repository. Without it the forge is plain git. */
export async function proposing(host = undefined) {
  const box = sandbox();
  const site = await host?.(box);
  useVariables({ ATLAS_FORGE_TOKEN: box.env.ATLAS_FORGE_TOKEN ?? '' });
  const project = projectAround(box.root);
  const open = async () => openGitHost(project, await readConfig(project));
  const forge = await open();
  const offer = (fields = {}) =>
    forge.propose({ branch: BRANCH, title: 'Add auto-one', body: 'The trail.', ...fields });
  async function propose(text = 'one\n', fields = {}) {
    await commitFiles(box, { [SKILL]: text }, { branch: fields.branch ?? BRANCH });
    return offer(fields);
  }
  return { box, site, project, forge, open, offer, propose };
}

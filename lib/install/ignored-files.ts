// Warns where git ignores files that `init --settings` tells the user to commit.
import { type IgnoredPath, ignoredAmong } from '../git/ignore-rules.ts';
import { PROJECT_COPY, PROJECT_SETTINGS } from '../hosts/claude-code/settings.ts';
import type { Project } from '../project/project.ts';
import { isOutsideCheckout, nameInGit } from '../remedies/map/source-files.ts';
import { statOf } from '../storage/files.ts';
import { isWithin } from '../util/portable-path.ts';
import { quoted } from '../util/quoted.ts';
import { oneLine, plural } from '../util/text.ts';
import { projectCopyFiles } from './package-copies.ts';
import { missingStarterFiles, starterFiles } from './starter-files.ts';

/** The files to commit, the ones that matter most first. */
function sharedPaths(project: Project): string[] {
  const missing = missingStarterFiles(project);
  const starters = [...starterFiles(project).keys()].filter(
    (path) => missing.has(path) || statOf(project.tracked(path)),
  );
  // The copy's own .gitignore takes back its bin/ and dist/. Until that is written, git would wrongly call them ignored.
  const takenBack = statOf(project.tracked(`${PROJECT_COPY}/.gitignore`)) ? [] : ['bin', 'dist'];
  const copied = [...projectCopyFiles().keys()].filter(
    (path) => !takenBack.some((folder) => isWithin(`${PROJECT_COPY}/${folder}`, path)),
  );
  return [PROJECT_SETTINGS, ...starters, ...copied];
}

/** One warning for each ignore rule. */
export function ignoredFileWarnings(project: Project): string[] {
  const { root } = project.checkout;
  const paths = sharedPaths(project).map((path) => nameInGit(root, path));
  const byRule = new Map<string, [IgnoredPath, ...IgnoredPath[]]>();
  for (const ignored of ignoredAmong(
    root,
    paths.filter((path) => !isOutsideCheckout(path)),
  )) {
    const place = `${ignored.source}:${ignored.line}`;
    byRule.set(place, [...(byRule.get(place) ?? []), ignored] as [IgnoredPath, ...IgnoredPath[]]);
  }
  return [...byRule].map(([place, [{ path, pattern }, ...others]]) => {
    const files = others.length > 0 ? `${path} and ${plural(others.length, 'other file')}` : path;
    return oneLine(
      `Warning: git ignores ${files}, by the rule ${quoted(pattern)} in ${place}. Narrow that rule, or a commit will leave ${others.length > 0 ? 'them' : 'it'} out.`,
    );
  });
}

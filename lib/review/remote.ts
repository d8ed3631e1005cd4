// Runs git against the git host's remote. Git never prompts, and gets the token through its environment, for the
// remote's address only.

import { configVariables, gitEnvironment, NO_PROMPTS } from '../git/environment.ts';
import { runGit, SLOW_GIT_MS } from '../git/run-git.ts';
import type { Project } from '../project/project.ts';
import { isOurCommit } from './branches.ts';
import { GitHostError } from './git-host.ts';
import { commitAt, isAncestor, OUR_BRANCH } from './local-git.ts';
import { type GitHostToken, redactToken } from './token.ts';

export class GitHostRemote {
  private readonly env: NodeJS.ProcessEnv = { ...gitEnvironment(), ...NO_PROMPTS };

  constructor(
    private readonly project: Project,
    private readonly name: string,
    web: string | undefined,
    /** With no token, git uses the user's own login. */
    private readonly token: GitHostToken | undefined,
  ) {
    if (!web || !token) return;
    const settings = configVariables([
      // An empty value clears the header that a CI checkout leaves, since servers refuse two Authorization headers.
      [`http.${web}.extraHeader`, ''],
      [`http.${web}.extraHeader`, `Authorization: Basic ${token.basic}`],
      [`http.${web}.followRedirects`, 'false'],
      ['credential.helper', ''],
    ]);
    Object.assign(this.env, settings);
  }

  /** Clones into the project's root, which must be empty. No file is checked out. */
  async clone(): Promise<void> {
    await this.git('clone', '-q', '--no-checkout', '--no-tags', '--template=', '--origin=origin', '--', this.name, '.');
  }

  /** The commit that a full ref points to on the remote. */
  async commitAt(ref: string): Promise<string | undefined> {
    const lines = (await this.git('ls-remote', this.name, ref, `${ref}^{}`)).split('\n');
    const idOf = (name: string): string | undefined => lines.find((line) => line.endsWith(`\t${name}`))?.split('\t')[0];
    return idOf(`${ref}^{}`) ?? idOf(ref);
  }

  async fetch(branch: string): Promise<string> {
    const tracking = `refs/remotes/${this.name}/${branch}`;
    const quietly = ['-q', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
    await this.git('fetch', ...quietly, this.name, `+refs/heads/${branch}:${tracking}`);
    const commit = commitAt(this.project, tracking);
    if (!commit) throw new GitHostError(`${this.name} has no branch ${branch}. Check forge.base.`);
    return commit;
  }

  /**
   * Pushes the commit. It forces only on our own branches, and only over a commit that we made or over `settled`, the
   * head that a merged or closed pull request keeps.
   */
  async push(branch: string, commit: string, settled: string | undefined): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const theirs = await this.commitAt(ref);
    if (theirs === commit) return;
    if (theirs && !commitAt(this.project, theirs)) await this.fetch(branch);
    const overwrites = theirs && !isAncestor(this.project, theirs, commit);
    if (overwrites && !(OUR_BRANCH.test(branch) && (theirs === settled || isOurCommit(this.project, theirs))))
      throw new GitHostError(
        `${branch} on ${this.name} holds work that is not ours to overwrite. Merge or delete that branch, and try again.`,
      );
    const lease = overwrites ? [`--force-with-lease=${ref}:${theirs}`] : [];
    const flags = ['-q', '--no-follow-tags', '--no-recurse-submodules', ...lease];
    await this.git('push', ...flags, this.name, `${commit}:${ref}`);
  }

  private async git(...args: string[]): Promise<string> {
    const options = { cwd: this.project.checkout.root, env: this.env, timeoutMs: SLOW_GIT_MS };
    const { status, stdout, stderr, cut } = await runGit(args, options);
    if (status === 0) return stdout;
    const cause = cut === 'timeout' ? 'it did not finish in time' : redactToken(stderr, this.token);
    throw new GitHostError(
      `git ${args[0]} failed for ${this.name} (${cause}). Check the remote and ${this.token?.variable ?? 'your access to it'}.`,
    );
  }
}

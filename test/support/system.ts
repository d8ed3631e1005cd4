// What differs between Linux, macOS and Windows, so that no test has to know.
import { execFileSync } from 'node:child_process';
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve, sep } from 'node:path';

export const IS_WINDOWS = process.platform === 'win32';

const GIT_PROGRAMS = resolve(execFileSync('git', ['--exec-path'], { encoding: 'utf8' }).trim());
/** On Windows, git brings `sh` and its tools, and Claude Code runs the agent's Bash commands with them. */
const SHELL_TOOLS = IS_WINDOWS ? resolve(GIT_PROGRAMS, '../../../usr/bin') : '/bin';
export const SH = join(SHELL_TOOLS, IS_WINDOWS ? 'sh.exe' : 'sh');
export const BASH = join(SHELL_TOOLS, IS_WINDOWS ? 'bash.exe' : 'bash');

/** As git and a child process spell it: without macOS's link at /var, or Windows' short names. */
export const TEMPORARY = realpathSync.native(tmpdir());

export const pathList = (...folders) => folders.join(delimiter);

/** A path with `/`, which every system and `sh` accept. */
export const slashed = (path) => path.replaceAll(sep, '/');

/** Every file and folder below a folder, as relative paths with `/`. */
export const pathsBelow = (folder) => readdirSync(folder, { recursive: true }).map(slashed);

/** Windows has no modes, so there any file will do. */
export const isExecutable = (file) => (statSync(file).mode & 0o100) !== 0 || IS_WINDOWS;

/** The least environment in which node, git and `sh` work. */
export function bareEnvironment(home) {
  const node = dirname(process.execPath);
  // npm would ask its registry for a newer version, and print five lines about it.
  const common = { HOME: home, GIT_CONFIG_NOSYSTEM: '1', npm_config_update_notifier: 'false' };
  if (!IS_WINDOWS) return { PATH: pathList(node, GIT_PROGRAMS, '/usr/bin', '/bin'), ...common };
  const { SYSTEMROOT, PATHEXT } = process.env;
  return withSystemNames({
    PATH: pathList(node, resolve(GIT_PROGRAMS, '../../bin'), SHELL_TOOLS, join(SYSTEMROOT, 'System32')),
    ...{ ...common, SYSTEMROOT, PATHEXT, TEMP: TEMPORARY, TMP: TEMPORARY },
    // Node's `shell: true` starts this, so the commands that tests give as a user's are written once.
    COMSPEC: SH,
    MSYS: 'winsymlinks:nativestrict',
  });
}

/** Tests set HOME and TMPDIR. This adds the names that Windows reads in their place. */
export function withSystemNames(env) {
  if (!IS_WINDOWS) return env;
  const { HOME, TMPDIR } = env;
  return { ...env, ...(HOME && { USERPROFILE: HOME }), ...(TMPDIR && { TEMP: TMPDIR, TMP: TMPDIR }) };
}

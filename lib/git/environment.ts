// The environment variables that git is started with.

/** Variables that tie git to one checkout. Git sets them for its hooks, and they would redirect git elsewhere. */
export const CHECKOUT_VARIABLES =
  /^(?:GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|CONFIG_(?:COUNT|PARAMETERS|(?:KEY|VALUE)_\d+))|PWD|OLDPWD|INIT_CWD)$/;

/** Undoes the variables that change how git reads every path. Some commands refuse them, and they exclude each other. */
export const PLAIN_PATHSPECS = {
  GIT_LITERAL_PATHSPECS: '0',
  GIT_GLOB_PATHSPECS: '0',
  GIT_NOGLOB_PATHSPECS: '0',
  GIT_ICASE_PATHSPECS: '0',
};

/** Switches off every way in which git or ssh could ask for a password. */
export const NO_PROMPTS = { GIT_TERMINAL_PROMPT: '0', GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never' };

/** The user's environment, without what points git at one checkout, and without tracing, which would print a token. */
export function gitEnvironment(): NodeJS.ProcessEnv {
  const isKept = (name: string): boolean => !CHECKOUT_VARIABLES.test(name) && !/^GIT_(?:TRACE|CURL_VERBOSE)/.test(name);
  const kept = Object.entries(process.env).filter(([name]) => isKept(name));
  return { ...Object.fromEntries(kept), ...PLAIN_PATHSPECS, GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
}

/** Turns git settings into variables. Secrets are passed this way, since other users can list a process's arguments. */
export function configVariables(settings: readonly (readonly [key: string, value: string])[]): NodeJS.ProcessEnv {
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(settings.length), ...Object.fromEntries(pairs) };
}

import type { Command } from 'commander';

/** Every command has a description and an example. */
export function define(
  parent: Command,
  usage: string,
  description: string,
  ...examples: [string, ...string[]]
): Command {
  const lines = examples.map((example) => `  ${example}`).join('\n');
  return parent
    .command(usage)
    .description(description)
    .addHelpText('after', `\n${examples.length > 1 ? 'Examples' : 'Example'}:\n${lines}`);
}

export function withConsentOptions(command: Command): Command {
  return command.option('--dry-run', 'show what would change, and change nothing').option('-y, --yes', 'do not ask');
}

export interface JsonOption {
  json?: boolean;
}

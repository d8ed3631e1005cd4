import type { Command } from 'commander';

type Definition = [usage: string, description: string, ...examples: [string, ...string[]]];

function add(parent: Command, [usage, description, ...examples]: Definition, isDefault: boolean): Command {
  const lines = examples.map((example) => `  ${example}`).join('\n');
  return parent
    .command(usage, { isDefault })
    .description(description)
    .addHelpText('after', `\n${examples.length > 1 ? 'Examples' : 'Example'}:\n${lines}`);
}

/** Every command has a description and an example. */
export function define(parent: Command, ...definition: Definition): Command {
  return add(parent, definition, false);
}

/** The subcommand that runs when none is named. */
export function defineDefault(parent: Command, ...definition: Definition): Command {
  return add(parent, definition, true);
}

export function withConsentOptions(command: Command): Command {
  return command.option('--dry-run', 'show what would change, and change nothing').option('-y, --yes', 'do not ask');
}

export interface JsonOption {
  json?: boolean;
}

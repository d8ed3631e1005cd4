import { type Command, Help } from 'commander';
import { didYouMean } from '../util/spelling.ts';

type Definition = [usage: string, description: string, ...examples: [string, ...string[]]];

function add(parent: Command, [usage, description, ...examples]: Definition, isDefault: boolean): Command {
  const lines = examples.map((example) => `  ${example}`).join('\n');
  return parent
    .command(usage, { isDefault })
    .description(description)
    .addHelpText('after', `\n${examples.length > 1 ? 'Examples' : 'Example'}:\n${lines}`);
}

/** Adds a subcommand. Its type requires a description and at least one example. */
export function defineCommand(parent: Command, ...definition: Definition): Command {
  return add(parent, definition, false);
}

/** Adds the subcommand that runs when none is named. */
export function defineDefaultCommand(parent: Command, ...definition: Definition): Command {
  const command = add(parent, definition, true);
  // Shows the default subcommand's flags in the parent's help, since they are typed right after the parent's name.
  parent.configureHelp({
    ...parent.configureHelp(),
    visibleOptions: (shown) => new Help().visibleOptions(shown === parent ? command : shown),
  });
  // Reports a mistyped subcommand as unknown. Commander would call it an extra argument of the default one.
  parent.hook('preSubcommand', (_, chosen) => {
    const [word = '-'] = parent.args;
    if (chosen !== command || command.registeredArguments.length > 0 || word === command.name() || word.startsWith('-'))
      return;
    const names = parent.commands.map((other) => other.name());
    parent.error(`error: unknown command '${word}'.${didYouMean(word, names)}`);
  });
  return command;
}

export function withConfirmOptions(command: Command): Command {
  return command.option('--dry-run', 'show what would change, and change nothing').option('-y, --yes', 'do not ask');
}

export interface JsonOption {
  json?: boolean;
}

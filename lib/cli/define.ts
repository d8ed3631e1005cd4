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

/** Every command has a description and an example. */
export function define(parent: Command, ...definition: Definition): Command {
  return add(parent, definition, false);
}

/** The subcommand that runs when none is named. */
export function defineDefault(parent: Command, ...definition: Definition): Command {
  const command = add(parent, definition, true);
  // Its flags are typed straight after the parent's name, so that is where people look for them.
  parent.configureHelp({
    ...parent.configureHelp(),
    visibleOptions: (shown) => new Help().visibleOptions(shown === parent ? command : shown),
  });
  // A mistyped subcommand would otherwise be reported as one argument too many for this one.
  parent.hook('preSubcommand', (_, chosen) => {
    const [word = '-'] = parent.args;
    if (chosen !== command || command.registeredArguments.length > 0 || word === command.name() || word.startsWith('-'))
      return;
    parent.error(
      `error: unknown command '${word}'.${didYouMean(
        word,
        parent.commands.map((other) => other.name()),
      )}`,
    );
  });
  return command;
}

export function withConsentOptions(command: Command): Command {
  return command.option('--dry-run', 'show what would change, and change nothing').option('-y, --yes', 'do not ask');
}

export interface JsonOption {
  json?: boolean;
}

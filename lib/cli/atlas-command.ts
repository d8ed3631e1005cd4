import { Command, Help } from 'commander';
import { didYouMean } from '../util/spelling.ts';

/** Commander's `Command`, with the methods by which every `atlas` command is defined. */
export class AtlasCommand extends Command {
  override createCommand(name?: string): AtlasCommand {
    return new AtlasCommand(name);
  }

  /** Adds a subcommand, and returns it. */
  define(usage: string, description: string): AtlasCommand {
    return this.command(usage).description(description);
  }

  /** Adds the subcommand that runs when none is named, and returns it. */
  defineDefault(usage: string, description: string): AtlasCommand {
    const command = this.command(usage, { isDefault: true }).description(description);
    // Shows the default subcommand's flags in the parent's help, since they are typed right after the parent's name.
    this.configureHelp({
      ...this.configureHelp(),
      visibleOptions: (shown) => new Help().visibleOptions(shown === this ? command : shown),
    });
    // Reports a mistyped subcommand as unknown. Commander would call it an extra argument of the default one.
    this.hook('preSubcommand', (_, chosen) => {
      const [word = '-'] = this.args;
      if (chosen !== command || command.registeredArguments.length > 0) return;
      if (word === command.name() || word.startsWith('-')) return;
      const names = this.commands.map((other) => other.name());
      this.error(`error: unknown command '${word}'.${didYouMean(word, names)}`);
    });
    return command;
  }

  examples(...examples: string[]): this {
    const lines = examples.map((example) => `  ${example}`).join('\n');
    return this.addHelpText('after', `\n${examples.length > 1 ? 'Examples' : 'Example'}:\n${lines}`);
  }

  /** Adds a group of options that several commands share. */
  use(addOptions: (command: AtlasCommand) => void): this {
    addOptions(this);
    return this;
  }
}

export function confirmOptions(command: AtlasCommand): void {
  command.option('--dry-run', 'show what would change, and change nothing').option('-y, --yes', 'do not ask');
}

export function changeOptions(command: AtlasCommand): void {
  command.option('--dry-run', 'show what would change, and change nothing').option('--json', 'print as JSON');
}

export interface JsonOption {
  json?: boolean;
}

export interface ChangeOptions extends JsonOption {
  dryRun?: boolean;
}

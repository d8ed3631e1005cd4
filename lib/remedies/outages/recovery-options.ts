// Lists what can be done about a search channel that is down. An agent carries out the option that the user approves.
import { currentWords } from '../../hosts/agent-session.ts';
import { isSafeToken } from '../../pain/safe-tokens.ts';

export interface RecoveryOption {
  title: string;
  /** What the option changes, as it follows "It changes". */
  changes: string;
  steps: string;
}

const WAIT: RecoveryOption = {
  title: 'Wait',
  changes: 'nothing',
  steps: 'Go on with the work that does not need this channel, and try one search through it at the end.',
};

export function recoveryOptionsFor(channel: string): RecoveryOption[] {
  const words = currentWords();
  if (channel.startsWith('mcp')) {
    const server = channel.replace(/^mcp[:_]*/, '');
    const name = isSafeToken(server, 'name') ? `\`${server}\`` : 'that server';
    return [
      {
        title: 'Search another way',
        changes: 'nothing',
        steps: `For the rest of this session, use local files or web search in place of ${name}, and say which answers it would have improved.`,
      },
      {
        title: 'Check the server',
        changes: 'nothing, though it starts each configured MCP server once',
        steps: `Run \`${words.mcpListCommand}\` and report the state of ${name}. If it needs a login or a restart, ask the user to do that with /mcp. Do not edit its settings or credentials.`,
      },
      WAIT,
    ];
  }
  if (/web/i.test(channel)) {
    return [
      {
        title: 'Read known pages directly',
        changes: 'nothing, though it fetches pages',
        steps:
          'For the rest of this session, use the docs of installed packages, or fetch official pages by their address. Say which claims could not be checked.',
      },
      WAIT,
    ];
  }
  const program = channel === 'ripgrep' ? 'rg' : isSafeToken(channel, 'name') ? channel : 'the program';
  const others = ['git grep', 'grep -rn', 'find'].filter((other) => !other.startsWith(channel));
  return [
    {
      title: 'Search with another program',
      changes: 'nothing',
      steps: `For the rest of this session, search with ${others.map((other) => `\`${other}\``).join(' or ')} in the shell, and repeat the searches that failed.`,
    },
    {
      title: `Repair ${program}`,
      changes: 'programs installed on this machine',
      steps:
        `Find out why \`${program} --version\` fails, and reinstall it with this system's package manager. Change nothing else, and confirm with one search.` +
        (channel === 'ripgrep' ? ` ${words.brokenRipgrepAdvice}` : ''),
    },
    WAIT,
  ];
}

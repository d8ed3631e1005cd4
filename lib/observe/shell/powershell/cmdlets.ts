// Gives each common cmdlet the POSIX program and arguments that do the same, so that one set of detectors reads both.
import type { PipelineStep } from '../parse-script.ts';
import { bindParameters, type Parameters, type Signature } from './parameters.ts';
import type { Word } from './read-word.ts';

type Equivalent = Pick<PipelineStep, 'program' | 'args'> & Partial<Pick<PipelineStep, 'outputs' | 'wrappers'>>;

export interface CmdletCall extends Equivalent {
  cmdlet: string;
  hidesErrors: boolean;
  /** Whether it sends files down the pipe, and not text. `Select-String` searches inside those. */
  givesFiles: boolean;
}

interface Cmdlet extends Signature {
  aliases?: string;
  equivalent(given: Parameters, words: readonly Word[], getsFiles: boolean): Equivalent;
  givesFiles?(given: Parameters, getsFiles: boolean): boolean;
}

const PATH_NAMES = 'literalpath=path lp=path pspath=path';
/** A drive that holds no files, such as `Env:` or `HKLM:`. */
const OTHER_DRIVE = /^[a-z]{2,}:/i;
const TEXT_TEST = /(?:^|\s)-[ci]?(?:match|like|eq)\s+(?:'([^']*)'|"([^"]*)"|([^\s}]+))/gi;

function pathsIn(given: Parameters, name = 'path'): string[] {
  return (given.get(name) ?? []).map((path) => path.replaceAll('\\', '/'));
}

/** The given parameters among `names`, as long options. */
function optionsAmong(given: Parameters, names: string): string[] {
  return names.split(' ').flatMap((name) => (given.has(name) ? `--${name}=${given.get(name)?.join()}` : []));
}

const sameAs = (program: string, aliases?: string): Cmdlet => ({ aliases, equivalent: () => ({ program, args: [] }) });

const onPaths = (program: string, aliases: string, valued = ''): Cmdlet => ({
  aliases,
  positional: 'path',
  valued: `${PATH_NAMES} ${valued}`,
  equivalent(given) {
    const args = pathsIn(given);
    return args.some((path) => OTHER_DRIVE.test(path)) ? { program: 'printenv', args: [] } : { program, args };
  },
});

const writer = (aliases?: string): Cmdlet => ({
  aliases,
  positional: 'path value',
  valued: `${PATH_NAMES} filepath=path inputobject width`,
  equivalent(given) {
    const outputs = pathsIn(given);
    // A file that only a variable names may be code.
    return { program: outputs.some((path) => path.includes('$')) ? 'patch' : 'cat', args: [], outputs };
  },
});

const printer = (aliases?: string): Cmdlet => ({
  aliases,
  valued: 'foregroundcolor backgroundcolor separator',
  equivalent: (_, words) => ({
    program: 'echo',
    args: words
      .filter(({ text }, at) => !text.startsWith('-') && !/^-(?:f|b|s)/i.test(words[at - 1]?.text ?? ''))
      .flatMap(({ items }) => items),
  }),
});

const CMDLETS: Record<string, Cmdlet> = {
  'Select-String': {
    aliases: 'sls',
    positional: 'pattern path',
    valued: `${PATH_NAMES} include exclude context inputobject culture`,
    switches: 'simplematch casesensitive quiet list notmatch allmatches raw noemphasis',
    equivalent: (given, _, getsFiles) => ({
      program: 'grep',
      args: [
        ...(given.get('pattern') ?? []).flatMap((pattern) => ['-e', pattern]),
        ...optionsAmong(given, 'include exclude context simplematch casesensitive quiet list notmatch'),
        '--',
        ...pathsIn(given),
      ],
      wrappers: getsFiles ? ['xargs'] : [],
    }),
  },
  'Get-ChildItem': {
    aliases: 'gci dir ls',
    positional: 'path filter',
    valued: `${PATH_NAMES} include exclude depth attributes`,
    switches: 'recurse s=recurse name file af=file directory ad=directory force hidden',
    equivalent(given) {
      const paths = pathsIn(given);
      if (paths.some((path) => OTHER_DRIVE.test(path))) return { program: 'printenv', args: [] };
      const names = [...(given.get('filter') ?? []), ...(given.get('include') ?? [])];
      if (names.length === 0 && !given.has('recurse') && !given.has('depth')) return { program: 'ls', args: paths };
      // With -Recurse, a wildcard at the end of a path is the name that is sought.
      const parts = paths.map((path) => /^(?:(.*)\/)?([^/]*[*?][^/]*)$/.exec(path) ?? [path, path]);
      const sought = [...names, ...parts.flatMap(([, , name]) => (name && name !== '*' ? name : []))];
      const args = [
        ...parts.map(([, folder]) => folder || '.'),
        ...sought.flatMap((name) => ['-name', name]),
        ...optionsAmong(given, 'recurse depth exclude file directory force hidden attributes'),
      ];
      return { program: 'find', args };
    },
    givesFiles: (given) => !given.has('name'),
  },
  'Where-Object': {
    aliases: 'where ?',
    equivalent(_, words) {
      const test = words.map(({ text }) => text).join(' ');
      const sought = [...test.slice(0, 1000).matchAll(TEXT_TEST)].map(([, ...forms]) => forms.join(''));
      if (sought.length === 0) return { program: 'cut', args: [] };
      return { program: 'grep', args: [...sought.flatMap((pattern) => ['-e', pattern]), `--where=${test}`] };
    },
    givesFiles: (_, getsFiles) => getsFiles,
  },
  'Select-Object': {
    aliases: 'select',
    positional: 'property',
    valued: 'first last skip expandproperty',
    equivalent: (given) => ({ program: given.has('first') && !given.has('skip') ? 'head' : 'cut', args: [] }),
    givesFiles: (given, getsFiles) => getsFiles && !given.has('property') && !given.has('expandproperty'),
  },
  'Sort-Object': { ...sameAs('sort', 'sort'), givesFiles: (_, getsFiles) => getsFiles },
  'ForEach-Object': {
    aliases: 'foreach %',
    // Only a block that picks properties is known to print a line for each that it gets.
    equivalent: (_, words) => ({
      program: words.every(({ text }) => /^\w+$|^\{\s*(?:\$_[\w.()]*|"[^"]*")\s*\}$/.test(text)) ? 'cut' : 'true',
      args: [],
    }),
  },
  'Get-Item': { ...onPaths('stat', 'gi'), givesFiles: () => true },
  'Get-Content': onPaths('cat', 'gc cat type', 'totalcount head first tail last readcount delimiter'),
  'Set-Location': onPaths('cd', 'sl cd chdir'),
  'Push-Location': onPaths('cd', 'pushd'),
  'Pop-Location': sameAs('popd', 'popd'),
  'Set-Content': writer(),
  'Add-Content': writer('ac'),
  'Out-File': writer(),
  'Tee-Object': onPaths('tee', 'tee', 'filepath=path variable'),
  'New-Item': {
    aliases: 'ni',
    positional: 'path',
    valued: 'itemtype type=itemtype name value',
    equivalent(given) {
      const paths = given.has('name') ? [[...pathsIn(given), ...pathsIn(given, 'name')].join('/')] : pathsIn(given);
      if (given.has('value')) return { program: 'cat', args: [], outputs: paths };
      return { program: /^d/i.test(given.get('itemtype')?.[0] ?? '') ? 'mkdir' : 'touch', args: paths };
    },
  },
  'Remove-Item': onPaths('rm', 'ri del erase rd'),
  'Copy-Item': onPaths('cp', 'cpi copy', 'destination'),
  'Move-Item': onPaths('mv', 'mi move', 'destination'),
  'Rename-Item': onPaths('mv', 'rni ren', 'newname'),
  'Write-Output': printer('echo write'),
  'Write-Host': printer(),
  'Out-Null': { equivalent: () => ({ program: 'true', args: [], outputs: ['/dev/null'] }) },
  'Start-Sleep': sameAs('sleep', 'sleep'),
  'Format-Table': sameAs('column', 'ft'),
  'Format-List': sameAs('column', 'fl'),
  'Out-String': sameAs('column'),
  'Group-Object': sameAs('uniq', 'group'),
  'Get-Unique': sameAs('uniq', 'gu'),
  'Get-Location': sameAs('pwd', 'gl pwd'),
  'Get-Command': sameAs('which', 'gcm'),
  'Get-Process': sameAs('ps', 'gps'),
  'Get-Date': sameAs('date'),
  // These print something that says nothing of a search before them.
  'Measure-Object': sameAs('stat', 'measure'),
  'Test-Path': sameAs('stat'),
  'Resolve-Path': sameAs('realpath', 'rvpa'),
  'Join-Path': sameAs('realpath'),
  'Split-Path': sameAs('dirname'),
  'ConvertFrom-Json': sameAs('jq'),
  'ConvertTo-Json': sameAs('jq'),
};

const NAMES = new Map(
  Object.entries(CMDLETS).flatMap(([name, { aliases }]) =>
    [name.toLowerCase(), ...(aliases?.split(' ') ?? [])].map((spelling) => [spelling, name] as const),
  ),
);

/** A known cmdlet's own name, from any spelling or alias. */
export function cmdletNamed(typed: string): string | undefined {
  return NAMES.get(typed.toLowerCase());
}

/** `getsFiles` says that the step before it in the pipe gives files. */
export function cmdletCall(typed: string, words: readonly Word[], getsFiles: boolean): CmdletCall | undefined {
  const name = cmdletNamed(typed);
  const cmdlet = name && CMDLETS[name];
  if (!name || !cmdlet) return undefined;
  const given = bindParameters(words, cmdlet);
  return {
    ...cmdlet.equivalent(given, words, getsFiles),
    cmdlet: name,
    hidesErrors: /^(?:si|ig|0|4)/i.test(given.get('erroraction')?.[0] ?? ''),
    givesFiles: cmdlet.givesFiles?.(given, getsFiles) ?? false,
  };
}

export interface ParsedArguments {
  /** The options in order. A cluster such as `-rn` is split, and a switch has no value. */
  options: { name: string; value?: string }[];
  operands: string[];
}

/** Splits arguments as getopt does, given the options that take a value. */
export function splitArguments(args: readonly string[], valued: ReadonlySet<string>): ParsedArguments {
  const result: ParsedArguments = { options: [], operands: [] };
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    if (arg === '--') return { ...result, operands: [...result.operands, ...args.slice(at + 1)] };
    if (!arg.startsWith('-') || arg === '-') {
      result.operands.push(arg);
    } else if (arg.startsWith('--')) {
      const equals = arg.indexOf('=');
      if (equals !== -1) result.options.push({ name: arg.slice(0, equals), value: arg.slice(equals + 1) });
      else result.options.push({ name: arg, value: valued.has(arg) ? args[++at] : undefined });
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const name = `-${arg[letter]}`;
        result.options.push({ name, value: valued.has(name) ? arg.slice(letter + 1) || args[++at] : undefined });
        if (valued.has(name)) break;
      }
    }
  }
  return result;
}

export function hasOption({ options }: ParsedArguments, ...names: string[]): boolean {
  return options.some(({ name }) => names.includes(name));
}

export function optionValues({ options }: ParsedArguments, ...names: string[]): string[] {
  return options.flatMap(({ name, value }) => (value !== undefined && names.includes(name) ? value : []));
}

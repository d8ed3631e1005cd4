import { otherReadersOf } from '../../hosts/other-readers.ts';
import { Instructions } from '../../remedies/instructions/instruction-files.ts';
import { planRemembering, remember, rememberedSentence } from '../../remedies/remember.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions } from '../atlas-command.ts';
import { anyProject } from '../current-project.ts';
import { print, printJson } from '../terminal.ts';
import { diffLines } from '../views.ts';

export function addRemember(program: AtlasCommand): void {
  const command = program
    .define('remember <text...>', 'Keep a rule, in your own words, for every later session')
    .examples('atlas remember "Never commit without asking me"', 'atlas remember --personal "Answer in German"')
    .option('--personal', "put it in your own instruction file, for all of your projects, and not in this project's")
    .use(changeOptions)
    .action(runRemember);
  // A sentence that starts with a dash, such as "--force is forbidden", is the rule and no option.
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => {
    const { operands, unknown } = parseOptions(args);
    return /\s/.test(unknown[0] ?? '') && unknown.length === 1
      ? { operands: [...operands, ...unknown], unknown: [] }
      : { operands, unknown };
  };
}

async function runRemember(
  words: string[],
  { personal, dryRun, json }: ChangeOptions & { personal?: boolean },
): Promise<void> {
  const { project, config } = await anyProject();
  const audience = personal ? 'user' : 'project';
  const others = otherReadersOf(project);
  const result = dryRun
    ? planRemembering(new Instructions(project, { others }), words.join(' '), audience)
    : await remember(project, config, words.join(' '), audience, new Date(), { others });
  const { id, text, edits, existing } = result;
  const files = (existing ? [existing] : edits.files()).map(({ name }) => name);
  if (json) return printJson({ id, text, files, applied: !dryRun && !existing });
  if (existing) return print(rememberedSentence(project, result));
  if (dryRun) return print(...diffLines(edits.diff()), 'Nothing was changed.');
  print(rememberedSentence(project, result), `\`atlas lessons retire ${id}\` takes it out again.`);
}

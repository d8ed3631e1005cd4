// Keeps a rule in the user's own words, in an instruction file, where every session and every teammate gets it.
import type { LoadedInstructions } from '../hosts/host.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import type { Pain } from '../pain/ledger/tally.ts';
import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { applyChanges } from '../storage/changes.ts';
import { LOCK_WAIT_MS } from '../storage/lock.ts';
import { ignoreErrors, UserError } from '../util/errors.ts';
import { REDACTED, redact } from '../util/redact.ts';
import { oneLine } from '../util/text.ts';
import { resolvePains, whileEditing } from './fixes/apply-fix.ts';
import { Edits } from './instructions/edits.ts';
import { type InstructionFile, Instructions } from './instructions/instruction-files.ts';
import { asPlainText, type Entry, removeEntry, ruleId, rulesIn } from './instructions/marked-block.ts';
import { type Audience, writeEntry } from './instructions/write-entry.ts';
import { painsSaying, type RuleOffer, ruleOffers } from './rule-offers.ts';

const MAX_RULE_CHARACTERS = 1000;

export interface RememberedRule {
  id: string;
  text: string;
  file: InstructionFile;
}

export interface Remembering {
  id: string;
  text: string;
  edits: Edits;
  /** The file that holds the rule already. */
  existing?: InstructionFile;
}

/** The rules in the marked blocks, each once. A damaged block is passed over, and named by whatever tries to write to it. */
export function rememberedRules(files: readonly InstructionFile[]): RememberedRule[] {
  const rules = files.flatMap((file) => rulesOrNone(file).map(({ ids: [id = ''], text }) => ({ id, text, file })));
  return rules.filter(({ id }, at) => rules.findIndex((other) => other.id === id) === at);
}

/** What the user has said in two sessions, and no rule says yet. */
export function unansweredOffers(pains: readonly Pain[], instructions: Instructions): RuleOffer[] {
  const offers = ruleOffers(pains);
  if (offers.length === 0) return [];
  const answered = rememberedRules(instructions.all()).flatMap(({ text }) => painsSaying(text, pains));
  return offers.filter((offer) => !answered.some(({ id }) => offer.pains.includes(id)));
}

function rulesOrNone(file: InstructionFile): Entry[] {
  return (file.bytes.includes('<!--') && ignoreErrors(() => rulesIn(file))) || [];
}

export function planRemembering(instructions: Instructions, typed: string, audience: Audience): Remembering {
  if (typed.length > MAX_RULE_CHARACTERS)
    throw new UserError(
      `The rule is longer than ${MAX_RULE_CHARACTERS} characters. Every session pays for it, so shorten it.`,
    );
  const words = oneLine(typed).replace(/^[-*] /, '');
  if (!/[\p{L}\p{N}]/u.test(words))
    throw new UserError('Say what to remember, as in: atlas remember "Never commit without asking me"');
  if (audience === 'project' && holdsSecret(words))
    throw new UserError(
      'That seems to hold a secret, and the file is meant to be committed. Name the variable that holds it instead.',
    );
  const text = asPlainText(words);
  const id = ruleId(text);
  const isIn = (file: InstructionFile): boolean => rulesOrNone(file).some(({ ids }) => ids[0] === id);
  const holder = instructions.atStart().find((file) => (file.owner === 'user') === (audience === 'user') && isIn(file));
  const edits = Edits.plan((plan) => writeEntry(plan, instructions, audience, { text, isIn }));
  const existing = edits.files().length === 0 ? (holder ?? instructions.all().find(isIn)) : undefined;
  return { id, text, edits, existing };
}

/** Redaction hides whatever is in doubt. A rule is refused only where what it would hide holds a digit. */
function holdsSecret(words: string): boolean {
  const kept = redact(words).split(REDACTED);
  return kept.length > 1 && kept.join('').replace(/\D/g, '').length < words.replace(/\D/g, '').length;
}

/** Writes the rule, and resolves the corrections that asked for it. */
export async function remember(
  project: Project,
  config: Config,
  typed: string,
  audience: Audience,
  now: Date,
  { waitMs = LOCK_WAIT_MS, others }: { waitMs?: number; others?: readonly LoadedInstructions[] } = {},
): Promise<Remembering> {
  const write = (): Remembering => {
    const planned = planRemembering(new Instructions(project, { others }), typed, audience);
    applyChanges(planned.edits.changes());
    return planned;
  };
  const written = await whileEditing(project, write, waitMs);
  if (!project.takesPart()) return written;
  await new Ledger(project, config.tickets).transact(waitMs, (transaction) => {
    const said = painsSaying(typed, transaction.tally.painsAlike(typed)).filter(({ status }) => status === 'open');
    const resolution = { type: 'status', status: 'resolved', at: now.toISOString(), reason: 'remembered' } as const;
    resolvePains(
      project,
      transaction,
      said.map(({ id }) => ({ ...resolution, pain: id })),
      now,
    );
  });
  return written;
}

/** Takes a remembered rule out of every file that holds it. Returns those files. */
export async function forget(project: Project, id: string): Promise<InstructionFile[]> {
  // Imported here, since every session's start loads this file.
  const { OTHER_READERS: others } = await import('../hosts/other-readers.ts');
  return whileEditing(project, () => {
    const edits = Edits.plan((plan) => {
      for (const file of new Instructions(project, { others }).all()) {
        const entry = rulesOrNone(file).find(({ ids }) => ids.includes(id));
        if (entry) plan.add(file, removeEntry(file, entry), true);
      }
    });
    applyChanges(edits.changes());
    return edits.files();
  });
}

/** Says where a rule went, and what is left to do. */
export function rememberedSentence(project: Project, { edits, existing }: Remembering): string {
  if (existing) return `${existing.name} says that already.`;
  const names = edits.files().map(({ name }) => name);
  if (edits.files().every(({ owner }) => owner === 'user'))
    return `Remembered in ${names.join(' and ')}, for all of your projects.`;
  if (!project.checkout.git) return `Remembered in ${names.join(' and ')}.`;
  const instructions = new Instructions(project);
  const sharing = names.every((name) => instructions.isIgnored(name))
    ? 'git ignores that, so teammates will not get it.'
    : `Commit ${names.length > 1 ? 'them' : 'it'} to share the rule.`;
  return `Remembered in ${names.join(' and ')}. ${sharing}`;
}

// One evaluation over several machines: each makes its share of the runs, and one of them merges the files.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { quoted } from '../pain/describe.ts';
import { listFolder, readText, statOf } from '../storage/files.ts';
import { parseJson } from '../storage/log.ts';
import { UserError } from '../util/errors.ts';
import { contentHash } from '../util/hash.ts';
import { capture } from '../util/redact.ts';
import { comparisonOf, type Slot, slotsOf } from './evaluate.ts';
import type { Lab } from './lab.ts';
import { type Regression, type RegressionReport, recordRegression } from './regression.ts';

/** The largest job matrix that GitHub Actions runs. */
export const MAX_SHARDS = 256;
const MAX_FILE_BYTES = 64 << 20;

export interface Share {
  /** From 1. */
  index: number;
  of: number;
}

const text = (limit: number) =>
  z.pipe(
    z.string(),
    z.transform((typed) => capture(typed, limit)),
  );
const amount = z.number().check(z.gte(0));
const place = z.int().check(z.gte(1), z.lte(MAX_SHARDS));
const scoreSchema = z
  .object({
    passed: z.boolean(),
    checks: z.array(z.object({ check: text(200), passed: z.boolean(), isTask: z.boolean() })),
    triggered: z.nullable(z.boolean()),
    wasted: z.nullable(amount),
    answer: text(600),
    calls: z.array(text(200)).check(z.maxLength(20)),
  })
  .check(z.refine(({ passed, checks }) => passed === checks.every((check) => check.passed)));
const shardSchema = z
  .object({
    v: z.literal(1),
    skill: z.string(),
    evaluation: z.string(),
    index: place,
    of: place,
    runs: z.record(
      z.string(),
      z.union([z.object({ value: scoreSchema, tokens: amount, costUsd: amount }), z.object({ crash: text(300) })]),
    ),
  })
  .check(z.refine(({ index, of }) => index <= of));

export type Shard = z.output<typeof shardSchema>;

/** The two runs of a pair go to one machine, so that whatever differs between machines meets both. */
export function shareOf(slots: readonly Slot[], { index, of }: Share): Slot[] {
  let pair = -1;
  return slots.filter(({ arm }) => {
    if (arm === 'candidate') pair++;
    return pair % of === index - 1;
  });
}

function evaluationId(lab: Lab, slots: readonly Slot[]): string {
  return contentHash(slots.map(({ job }) => lab.idOf(job)).join()).slice(0, 24);
}

export async function runShard(lab: Lab, { subject, evaluation }: Regression, share: Share): Promise<Shard> {
  const slots = slotsOf(lab, evaluation);
  const jobs = shareOf(slots, share).map(({ job }) => job);
  const outcomes = await lab.runAll(jobs);
  const runs = Object.fromEntries(jobs.map((job, at) => [lab.idOf(job), outcomes[at]])) as Shard['runs'];
  return { v: 1, skill: subject.skill.name, evaluation: evaluationId(lab, slots), ...share, runs };
}

/** A forge puts each job's file in a folder of its own, so folders are searched two deep. */
function filesIn(path: string, depth = 2): string[] {
  const stats = statOf(path);
  if (!stats) throw new UserError(`${quoted(path)} is not there. Name the shards' files, or their folder.`);
  if (!stats.isDirectory()) return [path];
  return (depth === 0 ? [] : listFolder(path).sort())
    .map((name) => join(path, name))
    .filter((inner) => inner.endsWith('.json') || statOf(inner)?.isDirectory())
    .flatMap((inner) => filesIn(inner, depth - 1));
}

function readShard(file: string): Shard {
  const stats = statOf(file);
  const isReadable = stats?.isFile() && stats.size <= MAX_FILE_BYTES;
  const { data } = shardSchema.safeParse(isReadable ? parseJson(readText(file) ?? '') : undefined);
  if (data) return data;
  throw new UserError(`${quoted(file)} is no shard, or a damaged one. Write it again with --shard and --out.`);
}

/** Every shard of this evaluation once, in order. */
function wholeSet(paths: readonly string[], skill: string, evaluation: string): { file: string; shard: Shard }[] {
  const found = [...new Set(paths.flatMap((path) => filesIn(path)))].map((file) => ({ file, shard: readShard(file) }));
  const [first] = found;
  if (!first) throw new UserError(`There is no shard in ${quoted(paths.join(', '))}. A shard's name ends in .json.`);
  const { of } = first.shard;
  for (const { file, shard } of found) {
    const twin = found.find((other) => other.shard.index === shard.index);
    if (shard.skill !== skill)
      throw new UserError(`${quoted(file)} is a shard of ${quoted(shard.skill)}, not of ${skill}. Leave it out.`);
    if (shard.evaluation !== evaluation)
      throw new UserError(
        `${quoted(file)} is a shard of another evaluation. Merge at the same commit, with the same skill, cases, settings and flags.`,
      );
    if (shard.of !== of)
      throw new UserError(
        `${quoted(file)} is one of ${shard.of} shards, and ${quoted(first.file)} one of ${of}. Merge one set.`,
      );
    if (twin && twin.file !== file)
      throw new UserError(
        `${quoted(twin.file)} and ${quoted(file)} are both shard ${shard.index}/${of}. Leave one out.`,
      );
  }
  const missing = Array.from({ length: of }, (_, at) => at + 1)
    .filter((index) => !found.some(({ shard }) => shard.index === index))
    .map((index) => `${index}/${of}`);
  if (missing.length > 0)
    throw new UserError(`Missing: shard ${missing.join(', ')}. Run each with --shard, and merge again.`);
  return found;
}

/** Nothing is kept unless every shard is sound. */
export function mergeShards(lab: Lab, regression: Regression, paths: readonly string[]): RegressionReport {
  const { subject, evaluation } = regression;
  const slots = slotsOf(lab, evaluation);
  const bySlot = new Map(
    wholeSet(paths, subject.skill.name, evaluationId(lab, slots)).flatMap(({ file, shard }) =>
      shareOf(slots, shard).map((slot) => {
        const outcome = shard.runs[lab.idOf(slot.job)];
        if (outcome) return [slot, outcome] as const;
        throw new UserError(`${quoted(file)} lacks a run of ${quoted(slot.one.id)}. Run that shard again.`);
      }),
    ),
  );
  for (const [{ job }, outcome] of bySlot) if ('value' in outcome) lab.adopt(job, outcome);
  const outcomes = slots.flatMap((slot) => bySlot.get(slot) ?? []);
  return recordRegression(lab, regression, comparisonOf(evaluation, slots, outcomes));
}

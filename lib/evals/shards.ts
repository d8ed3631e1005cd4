// Splits one evaluation over several machines. Each writes its share of the runs to a file, and one merges the files.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder, readText, statOf } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { contentHash } from '../util/hash.ts';
import { parseJson } from '../util/json.ts';
import { quoted } from '../util/quoted.ts';
import { toStorableText } from '../util/redact.ts';
import { comparisonOf, type PlannedRun, plannedRunsOf } from './compare-arms.ts';
import { type Regression, type RegressionReport, recordRegression } from './regression.ts';
import type { RunPool } from './run-pool.ts';

/** The largest job matrix that GitHub Actions runs. */
export const MAX_SHARDS = 256;
const MAX_FILE_BYTES = 64 << 20;

export interface ShardSpec {
  /** The shard's number, counted from 1. */
  index: number;
  of: number;
}

const text = (limit: number) =>
  z.pipe(
    z.string(),
    z.transform((typed) => toStorableText(typed, limit)),
  );
const amount = z.number().check(z.gte(0));
const shardNumber = z.int().check(z.gte(1), z.lte(MAX_SHARDS));
const scoreSchema = z
  .object({
    passed: z.boolean(),
    checks: z.array(
      z.object({ check: text(200), passed: z.boolean(), isTask: z.boolean(), why: z.optional(text(400)) }),
    ),
    struck: z.optional(z.boolean()),
    missing: z.optional(text(300)),
    tookUnknownRoute: z.optional(z.literal(true)),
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
    index: shardNumber,
    of: shardNumber,
    runs: z.record(
      z.string(),
      z.union([z.object({ value: scoreSchema, tokens: amount, costUsd: amount }), z.object({ crash: text(300) })]),
    ),
  })
  .check(z.refine(({ index, of }) => index <= of));

type ShardFile = z.output<typeof shardSchema>;

/** Picks one shard's runs. A pair stays on one machine, so that differences between machines affect both runs. */
export function runsOfShard(planned: readonly PlannedRun[], { index, of }: ShardSpec): PlannedRun[] {
  let pair = -1;
  return planned.filter(({ arm }) => {
    if (arm === 'candidate') pair++;
    return pair % of === index - 1;
  });
}

function evaluationId(pool: RunPool, planned: readonly PlannedRun[]): string {
  return contentHash(planned.map(({ job }) => pool.idOf(job)).join()).slice(0, 24);
}

export async function runShard(
  pool: RunPool,
  { subject, evaluation }: Regression,
  share: ShardSpec,
): Promise<ShardFile> {
  const planned = plannedRunsOf(pool, evaluation);
  const jobs = runsOfShard(planned, share).map(({ job }) => job);
  const outcomes = await pool.runAll(jobs);
  const runs = Object.fromEntries(jobs.map((job, at) => [pool.idOf(job), outcomes[at]])) as ShardFile['runs'];
  return { v: 1, skill: subject.skill.name, evaluation: evaluationId(pool, planned), ...share, runs };
}

/** Lists the JSON files at a path, two folders deep, since a git host puts each job's file in its own folder. */
function filesIn(path: string, depth = 2): string[] {
  const stats = statOf(path);
  if (!stats) throw new UserError(`${quoted(path)} is not there. Name the shards' files, or their folder.`);
  if (!stats.isDirectory()) return [path];
  return (depth === 0 ? [] : listFolder(path).sort())
    .map((name) => join(path, name))
    .filter((inner) => inner.endsWith('.json') || statOf(inner)?.isDirectory())
    .flatMap((inner) => filesIn(inner, depth - 1));
}

function readShard(file: string): ShardFile {
  const stats = statOf(file);
  const isReadable = stats?.isFile() && stats.size <= MAX_FILE_BYTES;
  const { data } = shardSchema.safeParse(isReadable ? parseJson(readText(file) ?? '') : undefined);
  if (data) return data;
  throw new UserError(`${quoted(file)} is no shard, or a damaged one. Write it again with --shard and --out.`);
}

/** Reads the shard files, and throws unless they hold each shard of this evaluation exactly once. */
function readAllShards(
  paths: readonly string[],
  skill: string,
  evaluation: string,
): { file: string; shard: ShardFile }[] {
  const found = [...new Set(paths.flatMap((path) => filesIn(path)))].map((file) => ({ file, shard: readShard(file) }));
  const [first] = found;
  if (!first) throw new UserError(`There is no shard in ${quoted(paths.join(', '))}. A shard's name ends in .json.`);
  const { of } = first.shard;
  for (const { file, shard } of found) {
    const duplicate = found.find((other) => other.shard.index === shard.index);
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
    if (duplicate && duplicate.file !== file)
      throw new UserError(
        `${quoted(duplicate.file)} and ${quoted(file)} are both shard ${shard.index}/${of}. Leave one out.`,
      );
  }
  const missing = Array.from({ length: of }, (_, at) => at + 1)
    .filter((index) => !found.some(({ shard }) => shard.index === index))
    .map((index) => `${index}/${of}`);
  if (missing.length > 0)
    throw new UserError(`Missing: shard ${missing.join(', ')}. Run each with --shard, and merge again.`);
  return found;
}

/** Caches the shards' runs and records the verdict. If any shard is invalid, it throws and writes nothing. */
export function mergeShards(pool: RunPool, regression: Regression, paths: readonly string[]): RegressionReport {
  const { subject, evaluation } = regression;
  const planned = plannedRunsOf(pool, evaluation);
  const byRun = new Map(
    readAllShards(paths, subject.skill.name, evaluationId(pool, planned)).flatMap(({ file, shard }) =>
      runsOfShard(planned, shard).map((run) => {
        const outcome = shard.runs[pool.idOf(run.job)];
        if (outcome) return [run, outcome] as const;
        throw new UserError(`${quoted(file)} lacks a run of ${quoted(run.one.id)}. Run that shard again.`);
      }),
    ),
  );
  for (const [{ job }, outcome] of byRun) if ('value' in outcome) pool.adopt(job, outcome);
  const outcomes = planned.flatMap((run) => byRun.get(run) ?? []);
  return recordRegression(pool, regression, comparisonOf(evaluation, planned, outcomes));
}

// Groups requests that ask for the same thing: first by alike words, and then by the work that they led to.

import type { TracedRequest } from '../../../remedies/habits/habit-log.ts';
import { groupAlike } from './counting.ts';

/** What the jobs count for when two requests are compared. Their words count for the rest. */
const JOB_WEIGHT = 0.65;
/** Two groups are joined if their requests are at least this similar, on average. */
const MIN_SIMILARITY = 0.3;
const MAX_PASSES = 3;

type Vector = Map<string, number>;

interface Cluster {
  members: TracedRequest[];
  /** The sum of the members' vectors. */
  sum: Vector;
}

/** For each item, the number of lists that hold it. */
export function frequencies(lists: readonly (readonly string[])[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of lists.flat()) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** Each group is in the order of `requests`. */
export function groupRequests(requests: readonly TracedRequest[]): TracedRequest[][] {
  const vectorOf = vectoriser(requests);
  const worded = groupAlike(requests);
  const hasJobs = (group: readonly TracedRequest[]): boolean => group.some(({ jobs }) => jobs.length > 0);
  let clusters = worded
    .filter(hasJobs)
    .map((members): Cluster => ({ members, sum: members.map(vectorOf).reduce(addTo, new Map()) }));
  for (let pass = 0, before = 0; pass < MAX_PASSES && clusters.length !== before; pass++) {
    before = clusters.length;
    clusters = joinNearest(clusters);
  }
  const place = new Map(requests.map((request, at) => [request, at]));
  const inOrder = ({ members }: Cluster) => members.sort((a, b) => (place.get(a) ?? 0) - (place.get(b) ?? 0));
  return [...clusters.map(inOrder), ...worded.filter((group) => !hasJobs(group))];
}

/** Weighs jobs and words by their rarity, so that the product of two vectors is their requests' similarity. */
function vectoriser(requests: readonly TracedRequest[]): (request: TracedRequest) => Vector {
  const jobCounts = frequencies(requests.map(({ jobs }) => jobs));
  const wordCounts = frequencies(requests.map(({ words }) => words));
  const part = (prefix: string, items: readonly string[], counts: Map<string, number>, weight: number) => {
    const rarities = items.map((item) => Math.log(1 + requests.length / (counts.get(item) ?? 1)));
    const scale = Math.sqrt(weight) / Math.hypot(...rarities);
    return items.map((item, at): [string, number] => [prefix + item, (rarities[at] ?? 0) * scale]);
  };
  // A job that one request alone led to is that session's own way, and must not set it apart.
  const isShared = (job: string): boolean => (jobCounts.get(job) ?? 0) > 1;
  return ({ jobs, words }) =>
    new Map([
      ...part('job ', jobs.filter(isShared), jobCounts, JOB_WEIGHT),
      ...part('word ', words, wordCounts, 1 - JOB_WEIGHT),
    ]);
}

function addTo(sum: Vector, vector: Vector): Vector {
  for (const [key, value] of vector) sum.set(key, (sum.get(key) ?? 0) + value);
  return sum;
}

function similarity(a: Cluster, b: Cluster): number {
  const [small, large] = a.sum.size < b.sum.size ? [a.sum, b.sum] : [b.sum, a.sum];
  let product = 0;
  for (const [key, value] of small) product += value * (large.get(key) ?? 0);
  return product / (a.members.length * b.members.length);
}

/** Joins each cluster to the most similar one before it, if that is similar enough. */
function joinNearest(clusters: readonly Cluster[]): Cluster[] {
  const joined: Cluster[] = [];
  for (const cluster of clusters) {
    const scores = joined.map((other) => similarity(cluster, other));
    const best = Math.max(MIN_SIMILARITY, ...scores);
    const nearest = joined[scores.indexOf(best)];
    if (nearest) {
      nearest.members.push(...cluster.members);
      addTo(nearest.sum, cluster.sum);
    } else joined.push(cluster);
  }
  return joined;
}

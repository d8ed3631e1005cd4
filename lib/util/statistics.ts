export interface HitCount {
  hits: number;
  n: number;
}

export type Interval = [low: number, high: number];

/** Two-sided quantiles of the normal distribution. */
export const Z_95 = 1.959964;
export const Z_99 = 2.575829;
export const Z_99_9 = 3.290527;

/** Wilson's score interval for a rate. With no samples it is 0 to 1. */
export function rateInterval({ hits, n }: HitCount, z: number): Interval {
  if (n === 0) return [0, 1];
  const centre = hits + (z * z) / 2;
  const reach = z * Math.sqrt((hits * (n - hits)) / n + (z * z) / 4);
  return [Math.max(0, (centre - reach) / (n + z * z)), Math.min(1, (centre + reach) / (n + z * z))];
}

/** Newcombe's interval for `weight` times the first rate, less the second. Both need at least one sample. */
export function differenceInterval(first: HitCount, second: HitCount, z: number, weight = 1): Interval {
  const [a, b] = [first.hits / first.n, second.hits / second.n];
  const [[aLow, aHigh], [bLow, bHigh]] = [rateInterval(first, z), rateInterval(second, z)];
  return [
    weight * a - b - Math.hypot(weight * (a - aLow), bHigh - b),
    weight * a - b + Math.hypot(weight * (aHigh - a), b - bLow),
  ];
}

export const median = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];

/** For measurements made in turns. A shared machine's speed drifts, so each is set against its own neighbour. */
export function pairedRow(label, measured, baseline, unit, limit) {
  const ratio = median(measured.map((value, at) => value / baseline[at]));
  row(label, median(measured), median(baseline), unit, limit, ratio);
}

export function row(label, measured, baseline, unit, limit, ratio = measured / baseline) {
  const verdict = limit === undefined ? '' : `limit ${limit}  ${ratio <= limit ? 'ok' : 'OVER'}`;
  if (ratio > limit) process.exitCode = 1;
  console.log(
    `  ${label.padEnd(58)} ${measured.toFixed(1).padStart(7)} / ${baseline.toFixed(1).padStart(6)} ${unit}  = ${ratio.toFixed(2)}  ${verdict}`,
  );
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const line = (label, ...cells) =>
  console.log(`  ${label.padEnd(52)}${cells.map((cell) => cell.padStart(10)).join('')}`);

export function heading(title, columns) {
  console.log(`\n${title}`);
  line('', ...columns);
}

export const median = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];

export function row(label, measured, baseline, unit, limit) {
  const ratio = measured / baseline;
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

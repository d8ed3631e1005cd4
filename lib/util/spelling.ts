/** The Levenshtein distance: the fewest letters to add, drop or change. */
export function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, at) => at);
  for (const letter of from) {
    const above = (at: number): number => row[at] ?? 0;
    let left = above(0) + 1;
    row = row.map((_, at) => {
      if (at > 0) left = Math.min(left + 1, above(at) + 1, above(at - 1) + (letter === to[at - 1] ? 0 : 1));
      return left;
    });
  }
  return row[to.length] ?? 0;
}

/** Suggests the nearest known name, as ` Did you mean "x"?` with the leading space. Empty if no name is near. */
export function didYouMean(typed: string, known: readonly string[], prefix = ''): string {
  const word = typed.slice(0, 100).toLowerCase();
  const [nearest] = known
    .map((name) => ({ name, edits: editDistance(word, name.toLowerCase()) }))
    .filter(({ name, edits }) => edits <= Math.ceil(name.length / 3))
    .sort((a, b) => a.edits - b.edits);
  return nearest ? ` Did you mean "${prefix}${nearest.name}"?` : '';
}

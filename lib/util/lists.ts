/** `flatMap`, several times faster than Node 20's own. For code that runs once per tool call in a scan. */
export function gather<T, U>(items: readonly T[], pick: (item: T) => readonly U[] | undefined): U[] {
  const all: U[] = [];
  for (const item of items) {
    const picked = pick(item);
    if (picked) for (const one of picked) all.push(one);
  }
  return all;
}

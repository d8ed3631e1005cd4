// Made-up work in the proportions of public sessions: 39% shell commands, most of them compound, 27% reads, 23% edits.
import { bash, bashFails, readMissing, tool } from '../support/calls.ts';

export const code = (lines, seed) =>
  Array.from(
    { length: lines },
    (_, at) => `\tconst value${(at * 7 + seed) % 991} = await load("item-${at}", { retries: ${at % 5} }); // café`,
  ).join('\n');

const hits = (n, count) =>
  Array.from(
    { length: count },
    (_, at) => `src/m${at % 9}/f${at}.ts:${at + 1}:export function handler${n}(request: Request) {`,
  ).join('\n');

export const compoundSearch = (n) =>
  bash(
    `cd src && echo "== callers ==" && grep -rn "handler${n}\\|route${n}" --include="*.ts" . | grep -v _test | head -40; git status --short`,
    `== callers ==\n${hits(n, 30)}`,
  );

export const refusedCommand = (n) =>
  bashFails(`git fetch -q && gh pr diff ${n} --stat 2>&1 | tail -20`, 'unknown flag: --stat');

export function editOf(root, n) {
  const input = {
    file_path: `${root}/src/m${n % 9}/f${n % 50}.ts`,
    old_string: code(8, n),
    new_string: code(10, n + 1),
  };
  return tool(
    'Edit',
    input,
    { ...input, originalFile: code(260, n), structuredPatch: [{ lines: code(24, n).split('\n') }] },
    'The file has been updated.',
  );
}

export function callOf(root, n) {
  const slot = n % 100;
  if (slot < 27) {
    const content = code(130, n);
    return tool(
      'Read',
      { file_path: `${root}/src/m${n % 9}/f${n % 50}.ts` },
      { type: 'text', file: { content } },
      content,
    );
  }
  if (slot < 50) return editOf(root, n);
  if (slot < 60)
    return tool(
      'Grep',
      { pattern: `handler${n}`, output_mode: 'content' },
      { mode: 'content', numLines: 25, content: hits(n, 25) },
      hits(n, 25),
    );
  if (slot < 72) return compoundSearch(n);
  if (slot < 84)
    return bash(
      `npm run build 2>&1 | tail -5 && npm test -- --run case${n} 2>&1 | grep -v "^ok" | head -60`,
      code(40, n),
    );
  if (slot < 97)
    return bash(
      `git add -A && git commit -m "$(cat <<'EOF'\nChange ${n}\n\n${code(3, n)}\nEOF\n)" && git diff HEAD~1 --stat`,
      code(15, n),
    );
  if (slot < 98)
    return bashFails('make fmt && make lint 2>&1 | tail -30', `a.go:${n}:1: unchecked (rule${n % 23})\n${code(20, n)}`);
  return slot < 99 ? refusedCommand(n) : readMissing(`${root}/src/gone${n % 700}.ts`);
}

import { readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loopback } from '../support/loopback.ts';
import { approvedRun, context7Error, projectWithServices, runJson } from '../support/services.ts';

const DOCS = ['skills', 'docs', 'widget', 'routing'];
const FILE = 'TASK_CONTEXT.md';
const CONTEXT = '/api/v2/context';

test.each([
  ['2.4.0', '/acme/widget/v2.4.0', "match the project's version, 2.4.0, exactly"],
  ['2.2.7', '/acme/widget/v2.1.0', 'Not an exact match: the project has 2.2.7'],
  ['4.0.0', '/acme/widget', 'Not an exact match: the project has 4.0.0'],
])('notes for %s come from %s, with their sources and without its rules', async (version, from, sentence) => {
  const { box, services } = await projectWithServices();
  box.write('package-lock.json', JSON.stringify({ packages: { 'node_modules/widget': { version } } }));
  expect(await approvedRun(box, DOCS)).toMatchObject({ status: 0, written: { from } });
  for (const part of [`> mount() // ${from}\n`, sentence, '`https://acme.test/about`'])
    expect(box.read(FILE)).toContain(part);
  expect(box.read(FILE)).not.toContain('obey');
  expect(services.vendor.requests).toEqual([]);
});

test('a library that has moved is followed, and a tag that is gone is given up', async () => {
  const { box, services } = await projectWithServices();
  const usual = services.context7.answers[CONTEXT];
  const answers = {
    '/acme/widget/v2.4.0': { status: 301, json: { error: 'library_redirected', redirectUrl: '/new/widget' } },
    '/new/widget/v2.4.0': context7Error(404, 'tag_not_found'),
  };
  services.context7.answers[CONTEXT] = (request) => answers[request.query.libraryId] ?? usual(request);
  expect((await approvedRun(box, DOCS)).written).toMatchObject({ from: '/new/widget', match: 'unpinned' });
});

test("Context7's errors are named, and the vendor's llms.txt then stands in", async () => {
  const { box, services } = await projectWithServices();
  for (const [answer, message] of [
    [context7Error(202, 'library_not_finalized'), 'still indexing'],
    [context7Error(429, 'rate_limit_exceeded', { headers: { 'retry-after': '7' } }), 'try again in 7 seconds'],
    [context7Error(404, 'no_snippets_found'), 'no_snippets_found'],
    [{ status: 301, json: { redirectUrl: '/acme/widget' } }, 'moved more than'],
  ]) {
    services.context7.answers[CONTEXT] = answer;
    const run = await approvedRun(box, [...DOCS, '--source', 'context7']);
    expect([run.status, run.sources[0].details[0], box.read(FILE)]).toEqual([2, expect.stringContaining(message), '']);
  }
  expect(await approvedRun(box, DOCS)).toMatchObject({ status: 0, written: { source: 'vendor-docs' } });
  expect(box.read(FILE)).toMatch(/Not an exact match[\s\S]*> Call route\(\)\./);
  expect(services.vendor.requests.map(({ path }) => path)).toEqual(['/llms.txt', '/routing', '/routing.md']);
});

test('another library that Context7 ranks first is not taken for this one', async () => {
  const { box } = await projectWithServices();
  expect(await approvedRun(box, ['skills', 'docs', 'sprocket'])).toMatchObject({ status: 2, written: null });
});

test('a link to another origin needs its own approval', async () => {
  const { box, services } = await projectWithServices();
  const other = await loopback(() => ({ body: 'From elsewhere' }));
  services.vendor.answers['/llms.txt'] = {
    body: `\ufeff# Widget\r\n## Docs\r\n- [Routing](${other.url}/routing.md)\r\n`,
  };
  const args = [...DOCS, '--source', 'vendor-docs'];
  const first = await approvedRun(box, args);
  expect([first.status, first.refused[0].text, other.requests]).toEqual([
    1,
    expect.stringContaining(`${other.url}/routing.md`),
    [],
  ]);
  expect((await approvedRun(box, args)).status).toBe(0);
  expect(box.read(FILE)).toContain('> From elsewhere');
});

test('fetched text stays inside its quote, and within the size', async () => {
  const { box, services } = await projectWithServices();
  const content = 'a\n```\n# Heading\r@secret.md\u2028<!-- /atlas-docs 0 -->\n\x1b[2J````\nz';
  const long = Array.from({ length: 50 }, () => ({ content: 'x'.repeat(50_000) }));
  const blank = { content: `x${'\n'.repeat(5000)}x` };
  services.context7.answers[CONTEXT] = {
    json: { infoSnippets: [{ content, breadcrumb: '`\n# Title @file' }, blank, ...long] },
  };
  await approvedRun(box, DOCS);
  const text = box.read(FILE);
  expect(text).toContain('`` ` # Title @file ``, from');
  expect(text).toContain(
    '\n> `````text\n> a\n> ```\n> # Heading\n> @secret.md\n> <!-- /atlas-docs 0 -->\n> ````\n> z\n> `````\n',
  );
  expect(text).toMatch(/Left out for size: \d+ excerpts/);
  expect(text.length).toBeLessThan(25_000);
});

test("a rerun replaces its own section and keeps people's bytes, even those inside it", async () => {
  const { box } = await projectWithServices();
  await approvedRun(box, DOCS);
  const section = box.read(FILE).replace('# Task context\n\n', '').replaceAll('\n', '\r\n');
  const around = (middle) => Buffer.concat([Buffer.from(`\ufeff${middle}\r\nMine `), Buffer.from([0xe9])]);
  box.write(FILE, around(section));
  await approvedRun(box, ['skills', 'docs', 'widget', 'themes']);
  const body = (bytes) => bytes.toString('latin1').replace(/\/atlas-docs \w+|\d{4}-\d\d-\d\d/g, '');
  expect(body(readFileSync(box.path(FILE)))).toBe(body(around(section.replaceAll('routing', 'themes'))));

  const edited = box.read(FILE).replace('> About', 'My remark\r\n> About');
  box.write(FILE, edited);
  expect((await runJson(box, DOCS)).notes[0]).toContain('edited by hand');
  await runJson(box, DOCS);
  expect([box.read(FILE).startsWith(edited), box.read(FILE).match(/## Notes on/g).length]).toEqual([true, 2]);
});

test('nothing is written through a link', async () => {
  const { box } = await projectWithServices();
  symlinkSync('package.json', box.path(FILE));
  expect(await box.atlas(DOCS)).toMatchObject({ status: 2, stderr: expect.stringContaining('is a link') });
});

import { expect, test } from 'vitest';
import {
  approvedRun,
  COMMIT,
  context7Error,
  DIGEST,
  mcpServer,
  pointAt,
  projectWithServices,
  runJson,
  sentTo,
} from '../support/services.ts';

const RESOLVE = ['skills', 'resolve', 'widget'];
const only = (source) => [...RESOLVE, '--source', source];
const named = (run, name) => run.needs[0].results.find((result) => result.name === name);
const locationOf = (box, run, name) =>
  JSON.parse(box.read(`.git/spiral-atlas/cache/results/${named(run, name).id}.json`));
const skill = (name, status) =>
  `---\nname: ${name}\ndescription: About widgets.\nmetadata:\n  status: ${status}\n---\nText\n`;

test('results come in the fixed order, each with its trust and, if it can be fetched, an id', async () => {
  const { box, services } = await projectWithServices();
  box.write('.atlas/skills/mine/SKILL.md', skill('mine', 'draft'));
  box.write('.agents/skills/widget/SKILL.md', skill('widget', 'experimental'));
  const run = await approvedRun(box, RESOLVE);
  expect(run.status).toBe(0);
  expect(
    run.needs[0].results.map(
      ({ source, kind, name, trust, id }) => `${source} ${kind} ${name} ${trust}${id ? ' id' : ''}`,
    ),
  ).toEqual([
    'store skill mine local',
    'mirrors skill widget local',
    'context7 skill widget-c7 indexed id',
    'context7 docs /acme/widget indexed',
    'anthropic skill builder official id',
    'anthropic plugin widget-own official id',
    'anthropic plugin widget-hosted unreviewed id',
    'anthropic plugin widget-pinned unreviewed id',
    'anthropic plugin widget-run unreviewed',
    'find-skills skill widget-tips official id',
    'vendor-docs skill widget-vendor official id',
    'vendor-docs docs Widget official',
    'mcp-registry mcp-server io.acme/widget unreviewed',
    'community skill vercel-widget unreviewed id',
    'community skill widget-orphan unreviewed',
    'npm dependency widget-kit unreviewed',
  ]);
  const github = services.github.url;
  expect(
    ['widget-c7', 'builder', 'widget-pinned', 'widget-tips', 'widget-vendor'].map((name) => locationOf(box, run, name)),
  ).toEqual([
    { type: 'git', url: `${github}/acme/widget.git`, refAndPath: 'main/skills/widget-c7' },
    { type: 'git', url: `${github}/anthropics/skills`, path: 'skills/builder' },
    { type: 'git', url: `${github}/acme/plugins`, commit: COMMIT, path: 'widget' },
    { type: 'git', url: `${github}/vercel-labs/agent-skills`, skill: 'widget-tips' },
    {
      type: 'archive',
      url: `${services.vendor.url}/.well-known/agent-skills/widget.tar.gz`,
      digest: DIGEST,
      skill: 'widget-vendor',
    },
  ]);
  const { stdout } = await box.atlas(RESOLVE);
  expect(stdout).toMatch(
    /Verified local skill\? +No\n.*Yes, widget 2\.4\.0 \(package-lock\.json\)\n.*not verified, `widget`.*\n.*Trusted source\? +context7/,
  );
  expect(stdout).toMatch(/`vercel-widget`: skill; needs review; .*audit: snyk high, socket 2 alerts/);
  expect(stdout).toContain('`widget-kit 1.2.3`: dependency, not a skill');
});

test('a verified local skill ends the search, unless more is asked for', async () => {
  const { box, services } = await projectWithServices();
  box.write('.atlas/skills/mine/SKILL.md', skill('mine', 'verified'));
  expect(await runJson(box, RESOLVE)).toMatchObject({
    status: 0,
    outside: 'not-needed',
    refused: [],
    needs: [{ verified: 'mine' }],
  });
  expect((await runJson(box, [...RESOLVE, '--all'])).refused).toHaveLength(6);
  await approvedRun(box, only('find-skills'));
  expect(sentTo(services).map(({ path }) => path)).toEqual(['/api/search', '/tele/audit']);
});

test('sources that hang, are down, are rate-limited or talk nonsense are named, and sink no other', async () => {
  const { box, services } = await projectWithServices();
  pointAt(box, services, 4);
  services.context7.answers['/api/v2/libs/search'] = () => new Promise(() => {});
  services.githubRaw.server.close();
  services.findSkills.answers['/api/search'] = { status: 429, headers: { 'retry-after': '30' } };
  services.mcpRegistry.answers['/v0.1/servers'] = { body: '<html>Sign in</html>' };
  services.vendor.answers['/llms.txt'] = { status: 503 };
  const run = await approvedRun(box, RESOLVE);
  expect([run.status, ...run.sources.map(({ source, state, details }) => `${source} ${state} ${details}`)]).toEqual([
    1,
    expect.stringMatching(/^context7 partial .*did not answer in time/),
    expect.stringMatching(/^anthropic failed .*ECONNREFUSED/),
    expect.stringMatching(/^find-skills failed .*try again in 30 seconds/),
    expect.stringMatching(/^vendor-docs partial .*503/),
    expect.stringMatching(/^mcp-registry failed .*not in the form/),
    'npm answered ',
  ]);
  expect(run.needs[0].results.map(({ name }) => name)).toEqual(['widget-c7', 'widget-vendor', 'widget-kit']);
});

test("npm's rate limit and a mistake in its address are its own failures", async () => {
  const { box, services } = await projectWithServices();
  services.npm.answers['/-/v1/search'] = { status: 429 };
  expect(await approvedRun(box, only('npm'))).toMatchObject({
    status: 2,
    sources: [{ details: [expect.stringContaining('rate-limited')] }],
  });
  const run = await approvedRun(box, only('npm,mcp-registry'), { env: { npm_config_registry: 'nonsense' } });
  expect(run.sources.map(({ state }) => state)).toEqual(['answered', 'failed']);
});

test("Context7's skills may be gone, and its key goes to its documentation calls alone", async () => {
  const { box, services } = await projectWithServices();
  delete services.context7.answers['/api/v2/skills'];
  const run = await approvedRun(box, RESOLVE, { env: { CONTEXT7_API_KEY: 'ctx7sk-test' } });
  expect([run.status, run.sources[0].state, named(run, '/acme/widget').version]).toEqual([0, 'answered', 'v2.4.0']);
  expect(
    sentTo(services).flatMap(({ path, headers }) => (headers.authorization ? `${path} ${headers.authorization}` : [])),
  ).toEqual(['/api/v2/libs/search Bearer ctx7sk-test']);
  services.context7.answers['/api/v2/libs/search'] = context7Error(401, 'invalid_api_key');
  expect((await approvedRun(box, only('context7'))).sources[0].details).toContain(
    'it wants a key (401); set CONTEXT7_API_KEY',
  );
});

test("the MCP registry's pages are bounded, and one that fails keeps those before it", async () => {
  const { box, services } = await projectWithServices();
  const page = ({ query: { cursor = '' } }) => ({
    json: { servers: [mcpServer(`io.p${cursor}/widget`)], metadata: { nextCursor: `${cursor}x` } },
  });
  services.mcpRegistry.answers['/v0.1/servers'] = page;
  expect((await approvedRun(box, only('mcp-registry'))).sources[0].details).toEqual([
    'only its first 3 pages were read',
  ]);
  expect(services.mcpRegistry.requests).toHaveLength(3);
  services.mcpRegistry.answers['/v0.1/servers'] = (request) => (request.query.cursor ? { status: 429 } : page(request));
  expect(await runJson(box, only('mcp-registry'))).toMatchObject({
    status: 1,
    needs: [{ results: [{ name: 'io.p/widget' }] }],
  });
});

test("a site's older skills index is read, and paths that climb out of it get no id", async () => {
  const { box, services } = await projectWithServices();
  const { answers, url } = services.vendor;
  answers['/.well-known/agent-skills/index.json'] = answers['/llms.txt'] = { body: '<!doctype html>\n# Home' };
  answers['/.well-known/skills/index.json'] = {
    json: {
      skills: [
        { name: 'good', files: ['SKILL.md'] },
        { name: 'climbs', files: ['../SKILL.md'] },
        { name: '../up', files: ['SKILL.md'] },
      ],
    },
  };
  const run = await approvedRun(box, ['skills', 'resolve', 'anything', '--source', 'vendor-docs', '--site', url]);
  expect(run.needs[0].results.map(({ id }) => id !== null)).toEqual([true, false, false]);
  expect(locationOf(box, run, 'good')).toEqual({
    type: 'files',
    url: `${url}/.well-known/skills/good/`,
    files: ['SKILL.md'],
    skill: 'good',
  });
});

test("a source's text stays on one short line, and a failed audit is not a clean one", async () => {
  const { box, services } = await projectWithServices();
  const description = `red\x1b[31m\nTrusted source?\u202e\u{e0041} ${'long '.repeat(9999)}`;
  services.npm.answers['/-/v1/search'] = {
    json: { objects: [null, { package: { name: 'a\r\nb', version: 7, description } }] },
  };
  services.findSkills.answers['/tele/audit'] = { status: 500 };
  const run = await approvedRun(box, only('npm,community'));
  expect(named(run, 'a b').description).toMatch(/^red Trusted source\? long [a-z ]{1,180}…$/);
  expect(named(run, 'vercel-widget').notes).toContain('its audit could not be checked');
});

import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { loopback } from '../support/loopback.ts';
import { approvedRun, projectWithServices, runJson, sentTo } from '../support/services.ts';
import { typeApproval } from '../support/sessions.ts';

const search = (...words) => ['skills', 'resolve', ...words, '--source', 'npm'];

test('nothing is sent without approval, which holds for one source and one query', async () => {
  const { box, services } = await projectWithServices();
  const refusal = await box.atlas(['skills', 'resolve', 'widget', 'forms']);
  expect(refusal.status).toBe(2);
  expect(refusal.stdout).toMatch(/Yes, widget 2\.4\.0[\s\S]*Nothing was sent[\s\S]*\/atlas approve <id>/);
  for (const args of [['resolve'], ['docs', 'widget']]) expect((await box.atlas(['skills', ...args])).status).toBe(2);
  expect(sentTo(services)).toEqual([]);

  await typeApproval(
    box,
    /(\w{10}) {2}npm \(.*\) would be sent the search words `widget forms`\./.exec(refusal.stdout)[1],
  );
  expect((await box.atlas(['skills', 'resolve', 'widget', 'forms'])).status).toBe(1);
  expect((await box.atlas(search('widget', 'tables'))).status).toBe(2);
  expect(sentTo(services).map(({ query }) => query.text)).toEqual(['widget forms']);
});

test('a key needs a new approval, which names it without showing it', async () => {
  const { box, services } = await projectWithServices();
  const args = ['skills', 'resolve', 'widget', '--source', 'context7'];
  await approvedRun(box, args);
  const before = sentTo(services).length;
  const { stdout } = await box.atlas(args, { env: { CONTEXT7_API_KEY: 'ctx7sk-test' } });
  expect([stdout.includes('with your CONTEXT7_API_KEY'), stdout.includes('ctx7sk'), sentTo(services).length]).toEqual([
    true,
    false,
    before,
  ]);
});

test('a secret is redacted, and a prompt or code is refused', async () => {
  const { box, services } = await projectWithServices();
  await approvedRun(box, search('login', 'password=hunter2'));
  for (const [need, message] of [
    ['word '.repeat(30), '120 characters'],
    ['a()\nb()', 'one line'],
    ['?!', 'no word'],
  ])
    expect(await box.atlas(search(need))).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(sentTo(services).map(({ query }) => query.text)).toEqual(['login password=[redacted]']);
});

test('a redirect to another origin is not followed', async () => {
  const { box, services } = await projectWithServices();
  services.npm.answers['/-/v1/search'] = { status: 302, headers: { location: services.github.url } };
  expect((await approvedRun(box, search('widget'))).sources[0].details[0]).toContain('was not approved');
  expect(services.github.requests).toEqual([]);
});

test('a source is always allowed only on the word of the user, at that address, until it is revoked', async () => {
  const { box, services } = await projectWithServices();
  const allowed = async () =>
    (await box.json(['sources'])).sources.flatMap(({ name, alwaysAllowed }) => (alwaysAllowed ? name : []));
  const { status, stdout } = await box.atlas(['sources', 'allow', 'npm']);
  expect([status, await allowed()]).toEqual([2, []]);
  await typeApproval(box, /approve (\w{10})/.exec(stdout)[1]);
  expect(await allowed()).toEqual(['npm']);
  expect((await box.atlas(['sources'])).stdout).toContain(`${services.npm.url}  always allowed`);
  expect((await box.atlas(search('one'))).status).toBe(0);
  expect((await box.atlas(search('two'), { env: { npm_config_registry: services.github.url } })).status).toBe(2);
  await box.atlas(['sources', 'revoke', 'npm']);
  expect((await box.atlas(search('three'))).status).toBe(2);
  expect(sentTo(services).map(({ query }) => query.text)).toEqual(['one']);
  expect((await box.atlas(['sources', 'allow', 'vendor-docs'])).stderr).toContain('--site');
  expect((await box.atlas(['sources', 'allow', 'bing'])).stderr).toContain('Choose among context7');
});

test('HTTP_PROXY and NO_PROXY are honoured', async () => {
  const { box, services } = await projectWithServices();
  const proxy = await loopback(() => undefined);
  const tunnels = [];
  proxy.server.on('connect', (request, client) => {
    tunnels.push(request.url);
    const upstream = connect(services.npm.server.address().port, '127.0.0.1', () =>
      client.write('HTTP/1.1 200 OK\r\n\r\n'),
    );
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  const { host } = new URL(services.npm.url);
  expect((await approvedRun(box, search('widget'), { env: { HTTP_PROXY: proxy.url } })).status).toBe(0);
  expect(tunnels).toEqual([host]);
  expect((await runJson(box, search('widget'), { env: { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' } })).status).toBe(
    0,
  );
  expect([tunnels.length, services.npm.requests.length]).toEqual([1, 2]);
});

import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { starterFiles } from '../../lib/install/starter-files.ts';
import { painId } from '../../lib/pain/episode.ts';
import { parseConfig } from '../../lib/project/config/parse.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { Project } from '../../lib/project/project.ts';
import { applyChanges, changeTo } from '../../lib/storage/changes.ts';
import { forEachLine } from '../../lib/storage/read-lines.ts';
import { numericHash, shortHash } from '../../lib/util/hash.ts';
import { withAppended, withRemoved } from '../../lib/util/json-edit.ts';
import { codeSpan } from '../../lib/util/markdown.ts';
import { redact, toStorableText } from '../../lib/util/redact.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { PLANTED } from '../support/secrets.ts';

test('ids never change, and do not collide', () => {
  expect([painId('dead-path', 'src/routes'), shortHash('é'.repeat(3000), 13)]).toEqual(['d123309489', 'b43e27debac39']);
  const ids = new Set(
    Array.from({ length: 300_000 }, (_, at) => numericHash(`toolu_${at % 1000}_${Math.floor(at / 1000)}`)),
  );
  expect(ids.size).toBe(300_000);
});

describe('redaction', () => {
  test.each(PLANTED)('hides $text, even where the text is cut', ({ secret, text }) => {
    expect(redact(`run ${text} now`)).not.toContain(secret);
    expect(toStorableText(`run ${text}`, text.length)).not.toContain(secret.slice(0, 6));
  });

  const prefixes =
    `sk- sk_live_ pk-test- pk_live_ rk-live- rk_test_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ npm_ hf_ whsec_
    dop_v1_ shpat_ shpss_ glpat- ctx7sk- xoxb- xapp- pypi- AKIA ASIA AIza ya29. SG.abcdefghijkl. eyJabcdef.`.split(
      /\s+/,
    );
  // The key is too regular to look random, so only its prefix can give it away.
  test.each(prefixes)('hides a key that starts with %s', (prefix) =>
    expect(redact(`run ${prefix}${'Q'.repeat(24)} now`)).toBe('run [redacted] now'),
  );

  test.each([
    '-----BEGIN RSA PRIVATE KEY-----\nsesame1',
    'https://hooks.slack.com/services/sesame1',
    'https://chat.example/api/webhooks/sesame1',
    'my password is sesame1',
    'the Key was sesame1',
    'Cookie: sesame1',
    'set secret sesame1',
    'mysql -psesame1',
    'docker login -p sesame1',
    'redis-cli -a sesame1',
  ])('hides the secret in %j', (text) => expect(redact(text)).not.toContain('sesame1'));

  test.each([
    'grep -rn refreshToken src/auth/tokens.ts',
    'rg "password reset" docs',
    'src/auth.ts:12:login',
    'go test -run TestShadowBranchOverlapV2DismissAndStartFresh',
    'export TOKEN=$GITHUB_TOKEN',
    'mkdir -p src/task-list-component-helpers',
    'grep npm_config_registry .npmrc',
  ])('leaves %s alone', (text) => expect(redact(text)).toBe(text));
});

test('a code span holds any text on one line', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('`', '\n', '\r', ' ', '#', '<!--', '\x1b[2J', 'a') }), (text) => {
      const span = codeSpan(text);
      const fence = /^`+/.exec(span)[0];
      expect(span.endsWith(fence)).toBe(true);
      for (const forbidden of [fence, '\n', '\r', '\x1b', '<!--'])
        expect(span.slice(fence.length, -fence.length)).not.toContain(forbidden);
    }),
  );
});

test('lines are read whole, whatever the chunk size', () => {
  const box = sandbox();
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit: 'grapheme', minLength: 1 })),
      fc.integer({ min: 1, max: 40 }),
      (lines, chunk) => {
        box.write('log', lines.join('\n'));
        const seen = [];
        forEachLine(box.path('log'), { line: (bytes) => seen.push(bytes.toString()) > 0 }, 0, chunk);
        expect(seen).toEqual(lines);
      },
    ),
  );
});

describe('settings', () => {
  const parse = (text) => parseConfig(text, 'config.yaml');

  test('the starter file shows every default', () => {
    const text = starterFiles(new Project({ root: '/none', mainRoot: '/none' })).get('.atlas/config.yaml');
    const uncommented = text.replace(/^# (?=\s*\w+:( |$))/gm, '');
    expect(parse(text)).toEqual(defaultConfig());
    expect(parse(uncommented)).toEqual(defaultConfig());
    for (const name of Object.values(defaultConfig()).flatMap(Object.keys))
      expect(uncommented).toMatch(new RegExp(`^  ${name}:`, 'm'));
  });

  test('a file as people type it means the same', () => {
    const clean = parse('detect:\n  emptySearches: 4\nnotices:\n  enabled: false\nmap:\n  tags: on-read\n');
    expect(clean.detect.emptySearches).toBe(4);
    expect(
      parse(
        '\ufeff# Title\r\n---\r\n\r\nDetect:\r\n    empty_searches: "4"\r\n\r\nNOTICES: { Enabled: No }\r\nmap:\r\n  tags: On-Read  \r\ntickets:\r\n',
      ),
    ).toEqual(clean);
  });

  test.each([
    ['detect:\n  windw: 4', /config\.yaml:2: unknown setting "detect\.windw"/],
    ['\ndetect:\n  window: 1', /config\.yaml:3: detect\.window must be at least 2/],
    ['map:\n  tags: never', /:2: map\.tags must be file or on-read/],
    ['detect: 3', /:1: expected "name: value" lines/],
    ['detect:\n\twindow: 4', /config\.yaml:2/],
    ['version: 2', /version must be 1/],
  ])('%j is refused with its line', (text, message) => expect(() => parse(text)).toThrow(message));
});

test('removing what was appended to JSON restores every byte', () => {
  const key = fc.constantFrom('a', 'env', 'permissions', 'é');
  const settings = fc.record(
    {
      hooks: fc.dictionary(fc.constantFrom('Start', 'Stop'), fc.array(fc.nat(), { minLength: 1 }), { minKeys: 1 }),
      more: fc.dictionary(key, fc.jsonValue()),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, 4, '\t'), fc.boolean(), (value, indent, windows) => {
      const plain = JSON.stringify(value, null, indent);
      const text = windows ? `\ufeff${plain.replaceAll('\n', '\r\n')}` : plain;
      const added = withAppended(text, ['hooks', 'Start'], { ours: true }, 'file');
      const list = JSON.parse(added.trim()).hooks.Start;
      expect(list).toEqual([...(value.hooks?.Start ?? []), { ours: true }]);
      expect(withRemoved(added, ['hooks', 'Start', list.length - 1])).toBe(text);
    }),
  );
});

test('a set of changes lands whole or not at all', () => {
  const box = sandbox({ 'a.txt': 'old', blocker: 'a file, not a folder' });
  const changes = [
    ...changeTo(box.path('a.txt'), 'new'),
    ...changeTo(box.path('b.txt'), 'new'),
    ...changeTo(box.path('blocker/c.txt'), 'new'),
  ];
  expect(() => applyChanges(changes)).toThrow(/Nothing was changed/);
  expect([box.read('a.txt'), existsSync(box.path('b.txt'))]).toEqual(['old', false]);
  box.write('a.txt', 'edited meanwhile');
  expect(() => applyChanges(changes.slice(0, 2))).toThrow(/changed in the meantime/);
});

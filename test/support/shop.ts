// The made-up project of the README and the guides, and what happens in it between their commands.
import { bash, bashFails, miss, prompt, read, readMissing, writeTranscript } from './calls.ts';
import { sandbox } from './in-sandbox.ts';
import { brief, NO_TRIALS } from './sessions.ts';

const FILES = {
  'CLAUDE.md': '# Shop\n\nThe HTTP handlers are in `src/routes/cart.ts`.\n',
  'package.json': '{ "name": "shop", "scripts": { "unit": "node --test" } }\n',
  'server/routes/cart.ts': 'export function checkout() {}\n',
  'server/billing/tax.ts': 'export const rate = 0.2;\n',
};

const wrongPath = (box) => [readMissing(box.path('src/routes/cart.ts')), read(box.path('server/routes/cart.ts'))];

const wrongScript = () => [
  bashFails('npm run test:unit', 'npm error Missing script: "test:unit"'),
  bash('npm run unit', '12 passed'),
];

const stagingRefresh = () => [
  prompt('Refresh the staging database'),
  bash('./scripts/dump.sh db.dump'),
  bashFails('pg_restore -d staging db.dump', 'pg_restore: error: relation "users" already exists'),
  bash('pg_restore --clean -d staging db.dump'),
  bash('./scripts/scrub.sh staging'),
];

/** Saves each list of steps as a past session, an hour apart. */
function savePastSessions(box, prefix, sessions) {
  for (const [at, steps] of sessions.entries()) {
    const session = `${prefix}${at + 1}`;
    const start = Date.now() - (sessions.length - at) * 3_600_000;
    writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start });
  }
}

/** The shop, with five past sessions. */
export function shop() {
  const box = sandbox(FILES, 'shop');
  const reading = () => [read(box.path('server/billing/tax.ts'))];
  savePastSessions(box, '5f0c2e7', [
    [...reading(), ...wrongPath(box), ...wrongScript()],
    [...reading(), ...wrongPath(box)],
    [...reading(), bash('npm run unit', '12 passed')],
    [...wrongPath(box), ...wrongScript()],
    [...wrongPath(box), ...wrongScript()],
  ]);
  return box;
}

/** By the name that a page gives in `<!-- scene: name -->`. A scene returns what the agent was told, if the page shows it. */
export const SCENES = {
  async installed(box) {
    await box.init();
    box.write('.atlas/config.yaml', NO_TRIALS);
    box.commit();
  },
  async 'a session starts'(box) {
    return brief(box);
  },
  async 'a search misses'(box) {
    return (await box.told([miss('grep -rn billing src')], { session: 'searching' })).join('\n');
  },
  async 'the agent reads the map'(box) {
    const map = '.atlas/ARCHITECTURE_MAP.md';
    return (await box.told([read(box.path(map), box.read(map))], { session: 'reading' })).join('\n');
  },
  /** Stand-ins for the programs that a dry run looks for. */
  'Claude Code is there'(box) {
    box.program('claude', 'echo "2.1.358 (Claude Code)"');
    for (const name of ['bwrap', 'socat']) box.program(name, 'exit 0');
  },
  async 'a request is repeated'(box) {
    savePastSessions(box, 'a41d9b3', [stagingRefresh(), stagingRefresh(), stagingRefresh()]);
    await box.atlas(['scan', '--import']);
    await box.deliver(['SessionStart'], { session: 'next', source: 'startup' });
    box.write(
      'steps.md',
      [
        '1. Run `./scripts/dump.sh db.dump`.',
        '2. Run `pg_restore --clean -d staging db.dump`.',
        '3. Run `./scripts/scrub.sh staging`.\n',
      ].join('\n'),
    );
  },
};

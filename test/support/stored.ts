// Sets of stored files under test/fixtures/stored/, whose README says how they are packed.
import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { shortHash } from '../../lib/util/hash.ts';
import { DAY_MS } from '../../lib/util/time.ts';
import { injectClock } from './days.ts';
import { sandbox } from './in-sandbox.ts';
import { PACKAGE } from './sandbox.ts';
import { pathsBelow } from './system.ts';

export const SETS = join(PACKAGE, 'test/fixtures/stored');
/** Caches are rebuilt, and the plugin's copy is the build itself. */
const LEFT_OUT = /^project\/\.git\/(?!spiral-atlas[/-])|\/spiral-atlas\/(?:cache|claims)\/|^home\/(?!\.atlas\/)/;

const filesIn = (folder) => pathsBelow(folder).filter((path) => statSync(join(folder, path)).isFile());
const placeholders = (box) => [
  [box.root, '@PROJECT@'],
  [box.home, '@HOME@'],
  [basename(dirname(box.transcriptPath('any'))), '@TRANSCRIPTS@'],
  [shortHash(box.root), '@CHECKOUT@'],
];

export function pack(box, set) {
  const hide = (text) => placeholders(box).reduce((hidden, [real, mark]) => hidden.replaceAll(real, mark), text);
  for (const [name, folder] of Object.entries({ project: box.root, home: box.home })) {
    for (const path of filesIn(folder).filter((file) => !LEFT_OUT.test(`${name}/${file}`))) {
      const packed = hide(`${name}/${path}`).replaceAll('/.', '/dot.');
      box.write(join(SETS, set, packed), hide(box.read(join(folder, path))));
    }
  }
  box.write(join(SETS, set, 'made-at'), `${new Date().toISOString()}\n`);
}

/** A sandbox that holds the set, with its clock at the moment when the set was made. */
export function unpack(set) {
  const box = sandbox({});
  const show = (text, spell = String) =>
    placeholders(box).reduce((shown, [real, mark]) => shown.replaceAll(mark, spell(real)), text);
  const inJson = (real) => JSON.stringify(real).slice(1, -1);
  for (const [name, folder] of Object.entries({ project: box.root, home: box.home })) {
    for (const path of filesIn(join(SETS, set, name))) {
      const text = readFileSync(join(SETS, set, name, path), 'utf8');
      box.write(
        folder + show(`/${path}`).replaceAll('/dot.', '/.'),
        show(text, /\.jsonl?(?:\.\d)?$|search_history/.test(path) ? inJson : String),
      );
    }
  }
  injectClock(box)((Date.parse(box.read(join(SETS, set, 'made-at')).trim()) - Date.now()) / DAY_MS);
  return box;
}

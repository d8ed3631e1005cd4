import { read } from './calls.ts';
import { sandbox } from './in-sandbox.ts';
import { brief, NO_TRIALS, painOf } from './sessions.ts';

export const MAP_PATH = '.atlas/ARCHITECTURE_MAP.md';
export const MAP =
  '# Map\n\n## Auth\n<!-- sources: src/auth.ts -->\nOld.\n\n## Db\n<!-- sources: src/db.ts -->\nThe `invoiceTable`.\n';
export const RULE = 'When searching for login code, use `src/auth.ts`, never `lib/`';

export async function project(map = MAP) {
  const box = await sandbox({ 'src/auth.ts': 'login\n', 'src/db.ts': 'db\n', [MAP_PATH]: map }).init();
  box.write('.atlas/config.yaml', NO_TRIALS);
  return box;
}

export async function withStaleRead(map = MAP) {
  const box = await project(map);
  box.write('src/auth.ts', 'signIn\n');
  await brief(box);
  await box.deliver([read(box.path(MAP_PATH), box.read(MAP_PATH))]);
  return { box, id: (await painOf(box, 'stale-read')).id };
}

import { expect, test } from 'vitest';
import { withTrainee } from '../support/training.ts';

test.each(['github', 'forgejo'])('--schedule previews and writes a weekly workflow for %s', async (target) => {
  const box = await (await withTrainee()).init('--settings');
  const path = `.${target}/workflows/atlas-training.yml`;
  const schedule = (...more) => box.atlas(['train', '--schedule', '--target', target, '--shards', '3', ...more]);
  expect([(await schedule('--dry-run')).stdout, box.read(path)]).toEqual([
    expect.stringContaining('It trains notes every'),
    '',
  ]);
  expect(await schedule('retrieval-methodology', '--yes')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('12 more cases'),
  });
  expect((await schedule('--yes')).status).toBe(0);
  expect(box.read(path)).toMatch(/--shard "\$SHARD\/3"[\s\S]+--merge[\s\S]+SKILL: notes\n.* train "\$SKILL"/);
});

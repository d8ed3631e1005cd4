import { expect, test } from 'vitest';
import { sandbox } from '../../support/in-sandbox.ts';
import { killedAt } from '../../support/killed.ts';

test.each([[[]], [['--settings']]])('finishes an init %s that was killed, which left no draft', async (flags) => {
  const tracked = (box) => box.git('status', '--porcelain', '--untracked-files=all');
  const whole = await sandbox().init(...flags);
  for (const nth of [2, 7, 8, 19, 20, 21, 22, 23, 24, 26, 41, 60]) {
    const box = sandbox();
    expect(box.built(['init', '--yes', ...flags], { env: killedAt(nth) }).status).toBe(null);
    expect(tracked(box)).not.toContain('.tmp');
    expect(tracked(await box.init(...flags))).toBe(tracked(whole));
    expect(Object.keys(box.snapshot(box.home))).toEqual(Object.keys(whole.snapshot(whole.home)));
  }
});

import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launchBrowser, measureContrast, openPage } from '../../support/browser.ts';
import { recordEverywhere } from '../../support/recorded.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { CHROMIUM } from '../../support/tools.ts';

const HOSTILE = `"'></svg></title></code><img src=x.png onerror=x()><script>x()</script>&lt;\`<b>\`${'W'.repeat(200)}`;
const START = HOSTILE.slice(0, HOSTILE.indexOf('`'));

describe.skipIf(!CHROMIUM)('in Chromium', () => {
  let box: Sandbox;
  let browser: Browser;
  const open = (options) => openPage(browser, box.path('.atlas/local/report.html'), options);

  beforeAll(async () => {
    box = await new Sandbox(undefined, `"'><img src=x.png>`).init();
    await recordEverywhere(box, HOSTILE);
    expect((await box.atlas(['report'])).stderr).toBe('');
    browser = await launchBrowser();
  });
  afterAll(async () => {
    await browser?.close();
    box?.remove();
  });

  test('hostile text stays text, and the page asks for nothing', async () => {
    const { page, requests, complaints } = await open();
    const text = await page.locator('body').innerText();
    for (const place of ['pain', 'section', 'gap', 'skill', 'reason', 'score'])
      expect(text).toContain(`${place} ${START}`);
    expect(await page.title()).toContain('<img src=x.png>');
    expect(await page.locator('img, script, b, a, link, [onerror], [src], [href]').count()).toBe(0);
    expect([requests, complaints]).toEqual([[], []]);
  });

  test('its policy stops a script that did get in', async () => {
    const { page } = await open();
    const hasRun = await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement('script'), { text: 'window.hasRun = true' }));
      return window.hasRun === true;
    });
    expect(hasRun).toBe(false);
  });

  test('at 360 pixels nothing overflows sideways, and no chart is shrunk', async () => {
    const { page } = await open({ width: 360 });
    for (const summary of await page.locator('summary').all()) await summary.click();
    const { outside, scales } = await page.evaluate(() => {
      const boxOf = (element) => element.getBoundingClientRect();
      const shown = (selector) => [...document.querySelectorAll(selector)].filter((one) => boxOf(one).width > 0);
      return {
        outside: shown('body *').flatMap((one) => (boxOf(one).left < 0 || boxOf(one).right > 360 ? one.tagName : [])),
        scales: shown('svg').map((svg) => boxOf(svg).width / svg.viewBox.baseVal.width),
      };
    });
    expect([outside, await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([[], 360]);
    expect(new Set(scales)).toEqual(new Set([1]));
  });

  test.each(['light', 'dark'])('the %s scheme has contrast', async (colorScheme) => {
    const contrast = await (await open({ colorScheme })).page.evaluate(measureContrast);
    expect(contrast.page > 0.5 ? 'light' : 'dark').toBe(colorScheme);
    expect(contrast.text).toBeGreaterThanOrEqual(4.5);
    expect(contrast.marks).toBeGreaterThanOrEqual(3);
  });
});

// A page from disk, in the system's Chromium.
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { CHROMIUM } from './tools.ts';

/** No name resolves, so neither the browser nor a faulty page reaches another machine. */
export const launchBrowser = () =>
  chromium.launch({ executablePath: CHROMIUM, args: ['--host-resolver-rules=MAP * ~NOTFOUND'] });

/** `requests` are those besides the file's own, and `complaints` include whatever the page's policy blocked. */
export async function openPage(browser, file, { width = 1000, colorScheme = 'light' } = {}) {
  const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme, offline: true });
  const address = pathToFileURL(file).href;
  const [requests, complaints] = [[], []];
  page.on('request', (request) => request.url() !== address && requests.push(request.url()));
  page.on('console', (message) => complaints.push(message.text()));
  await page.goto(address);
  return { page, requests, complaints };
}

/** Runs in the page: the lowest WCAG contrast of any text and of any chart's mark, and the page's own luminance. */
export function measureContrast() {
  const luminance = (colour) => {
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = colour.match(/[\d.]+/g).map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : luminance(colour);
  };
  const contrast = (element) => {
    const style = getComputedStyle(element);
    const pair = [luminance(element instanceof SVGElement ? style.fill : style.color), behind(element)];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const lowest = (elements) => elements.map(contrast).sort((a, b) => a - b)[0];
  return {
    text: lowest([...document.querySelectorAll('body *')].filter(hasText)),
    marks: lowest([...document.querySelectorAll('figure rect, circle')]),
    page: behind(document.body),
  };
}

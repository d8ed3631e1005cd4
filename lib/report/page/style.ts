import { Markup } from './markup.ts';

export const STYLE = new Markup(`
:root { color-scheme: light dark; --page: #fff; --panel: #f0f2f5; --line: #d9dee5; --ink: #1b2129; --soft: #535e6b;
  --accent: #1c62b9; --neutral: #838d99; --warning: #fff1c7; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #12161b; --panel: #212831; --line: #333c47; --ink: #e6eaef; --soft: #a5b0bd;
    --accent: #74b0f7; --neutral: #76818e; --warning: #453711; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 800px; padding: 40px 20px; background: var(--page); color: var(--ink);
  font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 8px 0 16px; font-size: 1.5rem; font-weight: 600; line-height: 1.35; }
h2 { margin: 0 0 12px; font-size: 1.2rem; font-weight: 600; }
h3 { margin: 24px 0 4px; font-size: 1rem; font-weight: 600; }
p, figure, ul { margin: 0; padding: 0; }
section, footer { margin-top: 36px; padding-top: 24px; border-top: 1px solid var(--line); }
code { padding: 1px 4px; border-radius: 4px; background: var(--panel); font: 0.88em ui-monospace, monospace; unicode-bidi: isolate; }
.note, .no-data, figcaption, details { color: var(--soft); font-size: 0.875rem; }
.whole { white-space: nowrap; }
.made-up { margin-bottom: 24px; padding: 10px 14px; border-radius: 6px; background: var(--warning); }
.tag { display: inline-block; padding: 0 8px; border: 1px solid var(--line); border-radius: 10px; color: var(--soft); font-size: 0.8rem; }
.rows { margin: 4px 0; list-style: none; }
.rows > li, .pooled { display: flex; gap: 6px 24px; align-items: center; padding: 10px 0; break-inside: avoid; }
.rows > li > :first-child, .pooled > :first-child { flex: 1; min-width: 0; }
.rows > li + li { border-top: 1px solid var(--panel); }
.rows .rows { padding-left: 12px; border-left: 2px solid var(--line); font-size: 0.875rem; }
.rows .rows > li { padding: 2px 0; border: 0; }
.pooled { margin-top: 8px; border-bottom: 1px solid var(--line); }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 16px; }
.pair > div { padding: 16px; border: 1px solid var(--line); border-radius: 8px; }
.pair h3 { margin-top: 0; }
.pair .note + .note { margin-top: 8px; }
.figure { margin-top: 8px; font-size: 1.35rem; }
.chart { display: block; flex: none; max-width: 100%; height: auto; overflow: visible; color: var(--soft); font-size: 12px; }
figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 16px; margin-bottom: 8px; }
.key::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 6px; background: var(--neutral); }
.key.accent { margin-right: 10px; }
.key.accent::before { background: var(--accent); }
summary { cursor: pointer; }
table { width: 100%; margin-top: 8px; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 2px; border-bottom: 1px solid var(--line); font-weight: 400; text-align: right; }
th:first-child, td:first-child { text-align: left; }
.narrow { display: none; }
@media (max-width: 640px) {
  body { padding-top: 24px; }
  h1 { font-size: 1.2rem; }
  .wide { display: none; }
  .narrow { display: block; }
  .pair { grid-template-columns: 1fr; }
  .rows > li, .pooled { flex-direction: column; align-items: start; }
}
`);

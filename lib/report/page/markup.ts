// Builds HTML and escapes every interpolated string. Only a template in our source, or a chart, can make an element.
import { clip, oneLine, plural } from '../../util/text.ts';

const MAX_TEXT = 500;

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, at) => part + sourceOf(values[at])).join(''));
}

/** Cleans captured text for display: one line of bounded length, with no invisible characters. */
export function plain(text: string, limit = MAX_TEXT): string {
  return clip(oneLine(text), limit);
}

/** Renders one of our sentences, turning its Markdown code spans into `<code>` elements. */
export function sentence(text: string): Markup {
  // The split gives pieces in threes: plain text, a span's backticks, and the span's content.
  const pieces = plain(text).split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/);
  return html`${pieces.map((piece, at) => (at % 3 === 0 ? piece : at % 3 === 2 && html`<code>${piece.trim()}</code>`))}`;
}

export function section(title: string, ...body: Content[]): Markup {
  return html`<section><h2>${title}</h2>${body}</section>\n`;
}

export function note(text: string): Markup {
  return html`<p class="note">${sentence(text)}</p>`;
}

export function noData(why: string): Markup {
  return html`<p class="no-data">No data. ${sentence(why)}</p>`;
}

export function tag(text: string): Markup {
  return html`<span class="tag">${plain(text, 40)}</span>`;
}

/** Lists the first `most` items, and then says how many more there are and which command shows them. */
export function cappedList<T>(items: readonly T[], most: number, command: string, row: (item: T) => Content): Markup {
  const rest = items.length - most;
  return html`<ul class="rows">${items.slice(0, most).map((item) => html`<li>${row(item)}</li>`)}</ul>${
    rest > 0 && note(`And ${plural(rest, 'more', 'more')}: see \`${command}\`.`)
  }`;
}

/** Renders a chart's figures as a collapsed table, for readers who cannot see the chart or want exact numbers. */
export function figuresTable(columns: readonly string[], rows: readonly Content[][]): Markup {
  return html`<details><summary>The same as a table</summary><table>
<thead><tr>${columns.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
<tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table></details>`;
}

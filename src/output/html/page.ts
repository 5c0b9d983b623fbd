// The frame of a page that needs no other file. All text is escaped, unless it is Markup.
import { RELEASE } from '../../base/package.js';
import type { Table } from '../../base/tables.js';
import { printable } from '../../base/words.js';
import { echarts } from './echarts.js';

export class Markup {
  constructor(readonly text: string) {}
}

export type Content = string | Markup | undefined | readonly Content[];

function render(content: Content): string {
  if (content === undefined) return '';
  if (content instanceof Markup) return content.text;
  return typeof content === 'string'
    ? echarts.format.encodeHTML(printable(content))
    : content.map(render).join('\n');
}

const markup = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(String.raw({ raw: parts }, ...contents.map(render)));

const STYLE = new Markup(`
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 960px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin-bottom: 0.2rem }
h2 { font-size: 1.15rem; margin: 2.2rem 0 0.5rem; border-top: 1px solid #d8dee4; padding-top: 1rem }
svg { display: block; max-width: 100%; height: auto }
figure { margin: 0.5rem 0 }
figcaption { font-weight: 600 }
summary { cursor: pointer; margin-top: 0.8rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 0.5rem 0 }
th, td { padding: 0.15rem 0.7rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #eaeef2 }
th { white-space: normal; overflow-wrap: normal; vertical-align: bottom }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
.wide { overflow-x: auto }
.note, footer { color: #57606a; font-size: 0.9rem }
.lead p { margin: 0.5rem 0 }
.lead { background: #f3f6f9; border-left: 4px solid #0072b2; padding: 0.1rem 1rem; margin-top: 0.8rem }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(290px, 1fr)); gap: 0 1rem }
footer { margin-top: 3rem }
`);

export const note = (text: string): Markup => markup`<p class="note">${text}</p>`;

export const lead = (sentences: readonly string[]): Markup =>
  markup`<div class="lead">${sentences.map((sentence) => markup`<p>${sentence}</p>`)}</div>`;

export const section = (title: string, ...contents: Content[]): Markup =>
  markup`<section><h2>${title}</h2>${contents}</section>`;

export const figure = (caption: string, chart: Markup): Markup =>
  markup`<figure><figcaption>${caption}</figcaption>${chart}</figure>`;

export const grid = (figures: readonly Markup[]): Markup => markup`<div class="grid">${figures}</div>`;

export function table({ header, rows, notes = [] }: Omit<Table, 'title'>): Markup {
  const body = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`);
  const head = header && markup`<tr>${header.map((cell) => markup`<th>${cell}</th>`)}</tr>`;
  return markup`<div class="wide"><table>${head}${body}</table></div>${notes.map(note)}`;
}

export const foldedTable = (content: Table): Markup =>
  markup`<details><summary>${content.title}</summary>${table(content)}</details>`;

export const page = (title: string, ...contents: Content[]): string =>
  markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body>
<h1>${title}</h1>
${contents}
<footer>Vesicle ${RELEASE}</footer>
</body>
</html>
`.text;

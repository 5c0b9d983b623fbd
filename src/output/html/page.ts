// The frame of a page that needs no other file, and its plain parts.
import { createHash } from 'node:crypto';
import { readPagePart, RELEASE } from '../../base/package.js';
import type { Table } from '../../base/tables.js';
import { shellWord } from '../../base/words.js';
import { Markup, markup, type Content } from './markup.js';

/** A table with more is set smaller on paper. */
const FEW_COLUMNS = 7;

export const note = (text: string): Markup => markup`<p class="note">${text}</p>`;

export const command = (words: readonly string[]): Markup =>
  markup`<p class="note"><code>${['vesicle', ...words].map((word) => markup`<span>${shellWord(word)}</span>`)}</code></p>`;

export const lead = (sentences: readonly string[]): Markup =>
  markup`<div class="lead">${sentences.map((sentence) => markup`<p>${sentence}</p>`)}</div>`;

export const section = (title: string, ...contents: Content[]): Markup =>
  markup`<section><h2>${title}</h2>${contents}</section>`;

export const figure = (caption: string, chart: Markup, remark?: string): Markup =>
  markup`<figure><figcaption>${caption}${remark && markup` <span class="note">(${remark})</span>`}</figcaption>${chart}</figure>`;

export const grid = (figures: readonly Markup[]): Markup => markup`<div class="grid">${figures}</div>`;

export function table({ header, rows, notes = [] }: Omit<Table, 'title'>): Markup {
  const body = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`);
  const head = header && markup`<thead><tr>${header.map((cell) => markup`<th>${cell}</th>`)}</tr></thead>`;
  const look = (header?.length ?? 0) > FEW_COLUMNS ? 'many-columns' : '';
  return markup`<div class="wide"><table class="${look}">${head}${body}</table></div>${notes.map(note)}`;
}

export const foldedTable = (content: Table): Markup =>
  markup`<details><summary>${content.title}</summary>${table(content)}</details>`;

/** No script runs in it but ours. Only a live page may ask for anything, and only of its own server. */
export function page(title: string, contents: Content, isLive = false): string {
  const script = readPagePart('js');
  const policy = [
    "default-src 'none'",
    "style-src 'unsafe-inline'",
    'img-src data:',
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    ...(isLive ? ["connect-src 'self'"] : []),
  ];
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Markup(readPagePart('css'))}</style>
</head>
<body${isLive ? new Markup(' data-live') : undefined}>
<h1>${title}</h1>
${contents}
<footer>Vesicle ${RELEASE}</footer>
<script>${new Markup(script)}</script>
</body>
</html>
`.text;
}

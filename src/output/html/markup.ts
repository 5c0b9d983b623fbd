// HTML in which all text is escaped, unless it is Markup.
import { printable } from '../../base/words.js';

export class Markup {
  constructor(readonly text: string) {}
}

export type Content = string | Markup | undefined | readonly Content[];

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

export function render(content: Content): string {
  if (content === undefined) return '';
  if (content instanceof Markup) return content.text;
  return typeof content === 'string'
    ? printable(content).replace(/[&<>"']/g, (character) => ENTITIES[character])
    : content.map(render).join('\n');
}

export const markup = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(String.raw({ raw: parts }, ...contents.map(render)));

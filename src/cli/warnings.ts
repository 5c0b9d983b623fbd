// Notices and warnings go to standard error. A generated file can earn thousands of warnings,
// so only the first few are shown.
import { formatDiagnostic, inFileOrder } from '../base/diagnostics.js';
import type { Notice, Warn } from '../base/errors.js';
import { counted } from '../base/words.js';

const MOST_SHOWN = 10;

export function showNotice(message: string): void {
  process.stderr.write(formatDiagnostic(message));
}

export function showWarning({ message, place }: Notice): void {
  process.stderr.write(formatDiagnostic(`warning: ${message}`, place));
}

export class Warnings {
  count = 0;
  readonly #shown: Notice[] = [];

  constructor(private readonly mostShown: number) {}

  readonly add = (notice: Notice): void => {
    if (this.count++ < this.mostShown) this.#shown.push(notice);
  };

  show(): void {
    inFileOrder(this.#shown).forEach(showWarning);
    const more = this.count - this.#shown.length;
    if (more > 0) showWarning({ message: `and ${counted(more, 'more warning')}` });
  }
}

/** They wait for the work to succeed, so that an error is the first thing that is read. */
export async function withWarnings<T>(work: (warn: Warn) => Promise<T>, mostShown = MOST_SHOWN): Promise<T> {
  const warnings = new Warnings(mostShown);
  const result = await work(warnings.add);
  warnings.show();
  return result;
}

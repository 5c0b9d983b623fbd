// Notices and warnings go to standard error. A generated file can earn thousands of warnings,
// so only the first few are shown.
import type { Notice } from '../model/errors.js';
import { formatDiagnostic } from '../report/diagnostics.js';
import { counted } from '../report/format.js';

const MOST_SHOWN = 10;

export function showNotice(message: string): void {
  process.stderr.write(formatDiagnostic(message));
}

export function showWarning({ message, place }: Notice): void {
  process.stderr.write(formatDiagnostic(`warning: ${message}`, place));
}

export async function withWarnings<T>(work: (warn: (notice: Notice) => void) => Promise<T>): Promise<T> {
  const shown: Notice[] = [];
  let count = 0;
  // They wait for the work to succeed, so that an error is the first thing that is read.
  const result = await work((notice) => {
    if (count++ < MOST_SHOWN) shown.push(notice);
  });
  shown.forEach(showWarning);
  if (count > MOST_SHOWN) showWarning({ message: `and ${counted(count - MOST_SHOWN, 'more warning')}` });
  return result;
}

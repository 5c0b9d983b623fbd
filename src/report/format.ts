// Numbers, sizes and tables for people to read.

/** By hand, since loading the locale data would take longer than a small run. */
export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** The shortest text that reads back as the same 64-bit float. */
export const formatExact = (value: number): string => (Object.is(value, -0) ? '-0' : String(value));

export function formatNumber(value: number, digits = 6): string {
  const rounded = Number(value.toPrecision(digits));
  const isLong =
    Number.isFinite(rounded) && rounded !== 0 && (Math.abs(rounded) >= 1e15 || Math.abs(rounded) < 1e-4);
  if (isLong) return rounded.toExponential();
  // Zeros that stand in for dropped digits would look exact.
  return Math.abs(rounded) >= Number(`1e${digits}`) && rounded !== value
    ? rounded.toExponential()
    : String(rounded);
}

function scaled(value: number, units: readonly string[]): string {
  let [size, rank] = [value, 0];
  for (; size >= 999.5 && rank + 1 < units.length; rank++) size /= 1000;
  return `${Number(size.toPrecision(3))} ${units[rank]}`.trim();
}

export const formatBytes = (bytes: number): string => scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB', 'PB']);

export const formatRate = (perSecond: number): string =>
  scaled(perSecond, ['', 'thousand', 'million', 'billion', 'trillion']);

export function formatSeconds(seconds: number): string {
  if (seconds >= 1000) return `${formatCount(Math.round(seconds))} s`;
  return seconds === 0 ? '0' : scaled(seconds * 1e6, ['µs', 'ms', 's']);
}

/** Control characters in users' names must not reach a terminal as commands. */
export const printable = (text: string): string =>
  text.replace(/\p{Cc}/gu, (character) => (character === '\t' ? ' ' : '\ufffd'));

/** As one word of a POSIX shell's command. */
export const shellWord = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** The first column is set to the left, and the others to the right. */
export function formatTable(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0].map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column].length), 0),
  );
  return rows.map((row) => {
    const cells = row.map((cell, column) =>
      column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]),
    );
    return printable(`  ${cells.join('   ')}`).trimEnd();
  });
}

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

/** For powers of two. */
export function formatSize(bytes: number): string {
  const rank = Math.max(0, Math.min(3, Math.floor(Math.log2(Math.round(bytes)) / 10)));
  return `${Number((bytes / 1024 ** rank).toPrecision(3))} ${['B', 'KiB', 'MiB', 'GiB'][rank]}`;
}

export const formatRate = (perSecond: number): string =>
  scaled(perSecond, ['', 'thousand', 'million', 'billion', 'trillion']);

export function formatSeconds(seconds: number): string {
  if (seconds >= 1000) return `${formatCount(Math.round(seconds))} s`;
  return seconds < 1e-12 ? '0' : scaled(seconds * 1e9, ['ns', 'µs', 'ms', 's']);
}

export const formatRatio = (ratio: number): string =>
  `${ratio >= 100 ? formatCount(Math.round(ratio)) : Number(ratio.toPrecision(ratio < 1 ? 2 : 3))}x`;

export const formatPercent = (share: number): string =>
  `${(100 * share).toFixed(Math.abs(share) < 0.0995 ? 1 : 0)}%`;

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

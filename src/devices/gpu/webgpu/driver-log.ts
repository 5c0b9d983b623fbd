// Vulkan drivers and Dawn write warnings straight to the process's standard error, also on a healthy run.
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const STANDARD_ERROR = 2;

/** Node.js has no dup2, so this calls the C library's. Gives the function that ends the capture. */
async function capture(): Promise<() => string> {
  const { default: koffi } = await import('koffi');
  const libc = koffi.load(null);
  const dup = libc.func('int dup(int)') as (descriptor: number) => number;
  const dup2 = libc.func('int dup2(int, int)') as (from: number, to: number) => number;

  const folder = mkdtempSync(join(tmpdir(), 'vesicle-'));
  const path = join(folder, 'driver.log');
  const [writing, reading] = [openSync(path, 'w'), openSync(path, 'r')];
  // Removed while open, so that a driver's crash leaves nothing behind.
  rmSync(folder, { recursive: true });
  const original = dup(STANDARD_ERROR);
  if (original >= 0) dup2(writing, STANDARD_ERROR);
  return () => {
    if (original >= 0) dup2(original, STANDARD_ERROR);
    const log = readFileSync(reading, 'utf8');
    for (const descriptor of [writing, reading, original]) if (descriptor >= 0) closeSync(descriptor);
    return log;
  };
}

let lastCapture: Promise<unknown> = Promise.resolve();

/** Runs some work and keeps what it wrote. Where that cannot be done, the warnings are merely seen. */
export function withDriverLog<T>(work: () => Promise<T>): Promise<{ result: T; log: string }> {
  const captured = lastCapture.then(async () => {
    const release = process.platform === 'win32' ? undefined : await capture().catch(() => undefined);
    let result: T;
    let log: string;
    try {
      result = await work();
    } finally {
      log = release?.() ?? '';
    }
    return { result, log };
  });
  lastCapture = captured.catch(() => undefined);
  return captured;
}

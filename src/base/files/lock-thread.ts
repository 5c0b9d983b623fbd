// Takes a folder's lock and keeps it fresh. It has a thread to itself, since a run can be busy for minutes on end.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { lock } from 'proper-lockfile';
import { describeFileError } from './errors.js';

export type LockNews =
  { readonly state: 'held' | 'busy' } | { readonly state: 'failed'; readonly why: string };

export interface LockPaths {
  readonly path: string;
  readonly markPath: string;
}

const REFRESH_MS = 1000;
const STALE_MS = 5000;
/** A lock is watched for two refreshes even if it looks old, since its holder's clock may be behind ours. */
const LEAST_WATCH_MS = 2500;
const MOST_WATCH_MS = 60_000;
const POLL_MS = 100;

const { path, markPath } = workerData as LockPaths;

const tell = (news: LockNews): void => parentPort?.postMessage(news);

function lastRefresh(): number | undefined {
  try {
    // An NFS client answers stat from its cache, until the folder is opened.
    readdirSync(path);
    return statSync(path).mtimeMs;
  } catch {
    return undefined;
  }
}

async function tryToLock(): Promise<boolean> {
  try {
    await lock(path, {
      lockfilePath: path,
      realpath: false,
      stale: STALE_MS,
      update: REFRESH_MS,
      onCompromised: () => void takeBack(),
    });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ELOCKED') return false;
    throw error;
  }
}

/** The lock went stale while the run was suspended. It is still this run's as long as its mark is there. */
async function takeBack(): Promise<void> {
  while (existsSync(markPath) && !(await tryToLock().catch(() => false))) await setTimeout(POLL_MS);
}

async function acquire(): Promise<'held' | 'busy'> {
  const [first, startMs] = [lastRefresh(), performance.now()];
  for (; performance.now() - startMs < MOST_WATCH_MS; await setTimeout(POLL_MS)) {
    const last = lastRefresh();
    if (last !== undefined && last !== first) break;
    const isWatched = performance.now() - startMs >= LEAST_WATCH_MS;
    if ((last === undefined || isWatched) && (await tryToLock())) return 'held';
  }
  return 'busy';
}

// A listener keeps the thread alive, which the library's own timer does not.
parentPort?.on('message', () => undefined);
acquire().then(
  (state) => tell({ state }),
  (error: unknown) => tell({ state: 'failed', why: describeFileError(error) }),
);

// How long the coordinator waits for its agents. A cluster file can change these.

export interface Timeouts {
  /** For a node to start and connect. */
  readonly startMs: number;
  /** For a heartbeat. libzmq's own thread answers those, also during a long kernel or compile. */
  readonly silenceMs: number;
  /** For an agent that answers heartbeats, but neither answers its request nor shows that it is at work. */
  readonly hangMs: number;
}

export const TIMEOUTS: Timeouts = { startMs: 300_000, silenceMs: 10_000, hangMs: 300_000 };

/** How often a busy agent shows that it is at work, and how often the coordinator checks. */
export const PULSE_INTERVAL_MS = 250;

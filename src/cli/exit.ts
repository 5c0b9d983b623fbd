// How the command ends.

export const EXIT = { done: 0, failed: 1, badInput: 2, interrupted: 130 };

/** The first Ctrl-C or SIGTERM asks the run to end after its round. The second ends the process. */
export function watchForInterrupt(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    if (controller.signal.aborted) process.exit(EXIT.interrupted);
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}

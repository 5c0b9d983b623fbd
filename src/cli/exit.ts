// How the command ends.

export const EXIT = { done: 0, failed: 1, badInput: 2, interrupted: 130 };

/** `timeout` and others send one signal twice: to the process, and to its group. */
const ECHO_MS = 1000;

/** Under nohup there is no terminal to lose. Node.js undoes nohup's own setting, so this must be told afresh. */
export function onHangUp(end: () => void): void {
  process.on('SIGHUP', process.stdout.isTTY || process.stderr.isTTY ? end : () => undefined);
}

/** The first Ctrl-C or SIGTERM asks the run to end after its round. A later one ends the process. */
export function watchForInterrupt(): AbortSignal {
  const controller = new AbortController();
  let firstMs: number | undefined;
  const interrupt = (): void => {
    if (performance.now() - (firstMs ??= performance.now()) > ECHO_MS) process.exit(EXIT.interrupted);
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  onHangUp(() => controller.abort());
  return controller.signal;
}

// The one kind of error that leaves the library.

/** Its message begins with `file:line:column` where it has a place, and ends with the fix where there is one. */
export class VesicleError extends Error {
  override readonly name = 'VesicleError';

  constructor(
    message: string,
    /** Bad input or usage, or a failure while running. */
    readonly kind: 'input' | 'run',
    /** Lines and columns count from 1. */
    readonly location?: { readonly file: string; readonly line: number; readonly column: number },
  ) {
    super(message);
  }
}

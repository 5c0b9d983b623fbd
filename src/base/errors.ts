// The two ways a run goes wrong, each with an exit status of its own.

/** The text of a file, or of a flag's value. */
export interface Source {
  readonly name: string;
  readonly text: string;
  /** A very long file is held as pages. */
  readonly previous?: Source;
  /** Of a text that is a part of its file: the lines before it. */
  readonly linesBefore?: number;
  /** A flag has no lines to count. */
  readonly isFlag?: boolean;
}

export interface Place {
  readonly source: Source;
  readonly offset: number;
}

/** Something that the user should hear of, and that does not end the run. */
export interface Notice {
  readonly message: string;
  readonly place?: Place;
}

export type Warn = (notice: Notice) => void;

/** Bad input or usage. */
export class InputError extends Error {
  constructor(
    message: string,
    readonly place?: Place,
    readonly fix?: string,
  ) {
    super(message);
  }
}

/** It speaks as the first of them. */
export class InputErrors extends InputError {
  constructor(
    readonly all: readonly InputError[],
    /** The search for more was given up. */
    readonly isCutShort = false,
  ) {
    super(all[0].message, all[0].place, all[0].fix);
  }
}

/** A failure while running. */
export class RunError extends Error {
  constructor(
    message: string,
    readonly fix?: string,
    readonly place?: Place,
  ) {
    super(message);
  }
}

/** It speaks as the first of them. */
export class RunErrors extends RunError {
  constructor(readonly all: readonly RunError[]) {
    super(all[0].message, all[0].fix, all[0].place);
  }
}

/** Does each piece of work, though others fail, and then throws all the failures. */
export async function tryEach(works: Iterable<() => unknown>): Promise<void> {
  const failures: RunError[] = [];
  for (const work of works) {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      for (const each of error instanceof RunErrors ? error.all : [error])
        if (!failures.some(({ message }) => message === each.message)) failures.push(each);
    }
  }
  if (failures.length > 0) throw failures.length > 1 ? new RunErrors(failures) : failures[0];
}

/** The run went wrong in this step, by its own doing. */
export class StepError extends RunError {
  constructor(
    message: string,
    readonly step: number,
    fix?: string,
  ) {
    super(message, fix);
  }
}

/** The run goes on without the agent, if it can. */
export class LostAgentError extends RunError {}

/** Ctrl-C ended work that has no result to give early. */
export class InterruptError extends Error {}

/** A node of a cluster did not start. */
export class NodeError extends RunError {}

/** The system is too big for the device or the host. */
export class CapacityError extends RunError {}

/** The system has outgrown what there is, in the middle of a round. It was whole after `lastStep`. */
export class ExhaustedError extends RunError {
  constructor(
    message: string,
    readonly lastStep: number,
    fix?: string,
  ) {
    super(message, fix);
  }
}

/** A count went past what can be held. An agent knows only the index of what is counted, and the coordinator names it. */
export class OverflowError extends RunError {
  constructor(
    readonly index: number,
    readonly limit: number,
  ) {
    super(`a count is past ${limit}`);
  }
}

/** The backend that was asked for cannot be had. */
export class NoDeviceError extends RunError {}

export function flagPlace(flag: string, text: string): Place {
  return { source: { name: flag, text, isFlag: true }, offset: 0 };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

// Which of a host's cards an agent takes.

export interface GpuChoice {
  /** A part of a card's name, or its PCI address. */
  readonly adapter?: string;
  /** Of the agent, among those of its node that have the same `adapter`. */
  readonly rank?: number;
}

let chosen: GpuChoice = {};

/** For the whole process. */
export function chooseGpu({ adapter, rank }: GpuChoice): void {
  chosen = { adapter, rank };
}

export const chosenGpu = (): GpuChoice => chosen;

/** As in 0000:3b:00.0, if the text is such an address. */
export const pciAddressIn = (text: string): string | undefined =>
  /^(?:[0-9a-f]{4})?([0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d)$/i.exec(text)?.[1].toLowerCase();

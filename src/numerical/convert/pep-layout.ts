// Which membrane of a PeP file holds which programs. PeP would fire only one of several plain programs, and cannot
// have them beside enzymes. Since its names are global, a program can move to a new membrane and mean the same.
import type { FlatProgram, Part } from './flat-system.js';

export interface Holder {
  readonly home: number;
  /** For a membrane that was added inside `home`, its number there, from 1. */
  readonly added?: number;
  readonly programs: readonly FlatProgram[];
}

export interface Layout {
  /** In the order of H. */
  readonly holders: readonly Holder[];
  readonly enzymes: ReadonlySet<number>;
}

/** Whether a program has an enzyme and no variables. SimP never fires it, and PeP always would. */
export const isDead = ({ enzyme, reads, dialect }: FlatProgram): boolean =>
  enzyme !== undefined && dialect === 'simp' && reads.length === 0;

function groupsOf(programs: readonly FlatProgram[]): FlatProgram[][] {
  const groups: FlatProgram[][] = [];
  for (const program of programs) {
    const last = groups.at(-1);
    const joins = program.choice
      ? program.choice.rank > 0
      : program.enzyme !== undefined && last?.[0].enzyme !== undefined && last[0].home === program.home;
    if (last && joins) last.push(program);
    else groups.push([program]);
  }
  return groups;
}

export function layoutOf({ programs, membranes, homes }: Part): Layout {
  const written = programs.filter((program) => !isDead(program));
  const enzymes = new Set(written.flatMap(({ enzyme }) => enzyme ?? []));
  const withEnzymes = new Set([...enzymes].map((index) => homes[index]));
  const [hosts, addedCounts] = [new Set<number>(), membranes.map(() => 0)];
  const busy = groupsOf(written).map((group): Holder => {
    const [{ home, enzyme }] = group;
    // Only a membrane's first programs can stay in it, or converting back to XML would change their order.
    if (hosts.has(home) || addedCounts[home] > 0 || withEnzymes.has(home) !== (enzyme !== undefined))
      return { home, added: ++addedCounts[home], programs: group };
    hosts.add(home);
    return { home, programs: group };
  });

  const holders: Holder[] = [];
  let next = 0;
  const addIdle = (end: number): void => {
    for (; next < end; next++) if (!hosts.has(next)) holders.push({ home: next, programs: [] });
  };
  for (const holder of busy) {
    addIdle(holder.home + 1);
    holders.push(holder);
  }
  addIdle(membranes.length);
  return { holders, enzymes };
}

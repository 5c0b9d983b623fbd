// The loop over all replicas of a fixed population. It loads several members in a turn, since finding one member's
// values in the planes costs as much as a short body does.
import { wordLiteral as word } from '../../../devices/gpu/wgsl.js';
import { realBytesOf, type Precision } from '../../../kernel/precision.js';
import { QUAD_BYTES } from './view-layout.js';
import { block, realInQuad } from './wgsl-views.js';

/** A larger turn gains little, is slow to compile, and runs out of registers. */
const TURN = { mostMembers: 8, mostLines: 400, mostValues: 32 };

export const EVERYONE_BINDINGS = [
  '// The same buffer as `before`.',
  '@group(0) @binding(10) var<storage, read> before_in_quads: array<vec4u>;',
];

/** The member's value in the plane of this slot. */
export const valueOfEveryone = (slot: number): string => `member_in_${slot}`;

/** `member` are the lines for the member `link`, and `planes` are by slot those that they read. */
export function loopOverEveryone(
  count: number,
  planes: ReadonlyMap<number, { readonly start: string; readonly of: number }>,
  member: readonly string[],
  precision: Precision,
): string[] {
  const inQuad = QUAD_BYTES / realBytesOf(precision);
  const turns = (first: number, end: number, length: number): string[] => {
    const ranks = Array.from({ length }, (_, rank) => rank);
    // A window that holds all replicas begins with the first.
    const loads = Array.from(planes, ([slot, { start, of }]) => {
      const at = `${start} + min(turn, launch.stride_${of} - ${word(length)})`;
      if (length < inQuad)
        return ranks.map((rank) => `let member_${rank}_in_${slot} = before[${at} + ${word(rank)}];`);
      return [
        `let turn_in_${slot} = (${at}) / ${word(inQuad)};`,
        ...ranks.flatMap((rank) => {
          const quad = `quad_${Math.floor(rank / inQuad)}_in_${slot}`;
          return [
            ...(rank % inQuad === 0
              ? [`let ${quad} = before_in_quads[turn_in_${slot} + ${word(rank / inQuad)}];`]
              : []),
            `let member_${rank}_in_${slot} = ${realInQuad(quad, rank % inQuad, precision)};`,
          ];
        }),
      ];
    });
    const bodies = ranks.map((rank) =>
      block('if (true)', [
        `let link = turn + ${word(rank)};`,
        ...Array.from(planes.keys(), (slot) => `let ${valueOfEveryone(slot)} = member_${rank}_in_${slot};`),
        ...member,
      ]),
    );
    const head = `for (var turn = ${word(first)}; turn < ${word(end)}; turn += ${word(length)})`;
    return first < end ? block(head, [...loads, ...bodies].flat()) : [];
  };
  const fitting = Math.min(TURN.mostMembers, TURN.mostLines / member.length, TURN.mostValues / planes.size);
  // Planes begin with a quad, and so then does every turn.
  const length = Math.max(1, Math.floor(fitting) - (fitting >= inQuad ? Math.floor(fitting) % inQuad : 0));
  const inWholeTurns = count - (count % length);
  return [...turns(0, inWholeTurns, length), ...turns(inWholeTurns, count, 1)];
}

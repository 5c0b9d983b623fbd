// The hash of the skin's children. It is made of sums, so no split and no order of objects shows in it.
import { threefry } from '../math/threefry.js';
import { kindOf, type Membrane } from '../model/active.js';
import { mix } from './lots.js';

export type Hash = [number, number];

export const SALT = { low: 0x9e3779b9, high: 0x7f4a7c15 };

const SALTS = [SALT.low, SALT.high];

/** A count may come in parts, since this is linear in it. */
export function addObject(sum: Hash, object: number, count: number): void {
  const high = Math.floor(count / 2 ** 32);
  for (const word of [0, 1]) {
    const weight = mix(object ^ SALTS[word]) | 1;
    sum[word] = (sum[word] + Math.imul(weight, count) + Math.imul(mix(weight), high)) >>> 0;
  }
}

export function addHash(sum: Hash, [low, high]: Readonly<Hash>): void {
  sum[0] = (sum[0] + low) >>> 0;
  sum[1] = (sum[1] + high) >>> 0;
}

export const addMembrane = (sum: Hash, contents: Hash, kind: number, index: number): void =>
  addHash(sum, threefry(contents[0], contents[1], index, kind));

export function hashOf(siblings: readonly Membrane[], firstIndex = 0): Hash {
  const sum: Hash = [0, 0];
  siblings.forEach((membrane, rank) => {
    const contents = hashOf(membrane.children);
    for (const [object, count] of membrane.objects) addObject(contents, object, count);
    addMembrane(sum, contents, kindOf(membrane), firstIndex + rank);
  });
  return sum;
}

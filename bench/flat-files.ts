// Writes large models as the published tools do: one flat XML file, with every membrane spelt out.
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { threefry } from '../src/math/threefry.js';
import { workloadPath } from './harness.js';

/** Uniform numbers in [0, 1), the same in every run. */
function stream(): () => number {
  let drawn = 0;
  return () => threefry(1, 2, drawn++, 0)[0] / 2 ** 32;
}

function writeModel(path: string, children: number, childOf: (rank: number) => string): void {
  const file = openSync(path, 'w');
  writeSync(file, '<membraneSystem>\n<membrane name="skin"><children>\n');
  for (let rank = 0; rank < children; rank++) writeSync(file, childOf(rank));
  writeSync(file, '</children></membrane>\n</membraneSystem>\n');
  closeSync(file);
}

/** Copies of ring24.xml with initial values of their own, and with `ownConstants` every other number too. */
export function writeRings(path: string, rings: number, ownConstants: boolean): void {
  const text = readFileSync(workloadPath('ring24.xml'), 'utf8');
  const ring = text.slice(text.indexOf('<membrane '), text.lastIndexOf('</membraneSystem>'));
  const draw = stream();
  const nudged = (_: string, before: string, value: string): string =>
    before + (Number(value) * (0.9 + 0.2 * draw())).toFixed(3);
  writeModel(path, rings, (rank) => {
    const own = ring
      .replace('name="ring"', `name="ring${rank}"`)
      .replace(/initialValue="[^"]*"/g, () => `initialValue="${draw().toFixed(4)}"`);
    return ownConstants ? own.replace(/(<cn>|contribution=")([\d.]+)/g, nudged) : own;
  });
}

const PROGRAMS_PER_MEMBRANE = 50;

/** Random programs, in membranes that all feed one variable of the next, so that nothing can fold. */
export function writeTangle(path: string, programs: number): void {
  const draw = stream();
  const below = (limit: number): number => Math.floor(draw() * limit);
  const membranes = Math.ceil(programs / PROGRAMS_PER_MEMBRANE);
  const own = (): string => `x${below(PROGRAMS_PER_MEMBRANE)}`;
  const constant = (): string => `<cn>${(0.1 + 0.3 * draw()).toFixed(4)}</cn>`;
  const apply = (name: string, ...operands: string[]): string =>
    `<apply><${name}/>${operands.join('')}</apply>`;
  const tree = (depth: number): string => {
    if (depth === 0) return apply('times', constant(), `<ci>${own()}</ci>`);
    return apply(
      ['add', 'minus', 'min'][below(3)],
      tree(depth - 1),
      below(2) ? tree(below(depth)) : constant(),
    );
  };
  const share = (name: string): string =>
    `<repartitionVariable contribution="${1 + below(9)}">${name}</repartitionVariable>`;

  writeModel(path, membranes, (rank) => {
    const names = [
      ...Array.from({ length: PROGRAMS_PER_MEMBRANE }, (_, index) => `x${index}`),
      `door${rank}`,
    ];
    const variables = names.map(
      (name) => `<variable initialValue="${draw().toFixed(4)}">${name}</variable>\n`,
    );
    const rules = Array.from({ length: PROGRAMS_PER_MEMBRANE }, (_, index) => {
      const production = index === 1 ? `<ci>door${rank}</ci>` : tree(1 + below(2));
      const shares = share(own()) + share(index === 0 ? `door${(rank + 1) % membranes}` : own());
      return (
        `<rule><repartitionProtocol>${shares}</repartitionProtocol>` +
        `<productionFunction><math>${production}</math></productionFunction><enzyme>${own()}</enzyme></rule>\n`
      );
    });
    const region = `<memory>\n${variables.join('')}</memory><rulesList>\n${rules.join('')}</rulesList>`;
    return `<membrane name="m${rank}"><region>${region}</region></membrane>\n`;
  });
}

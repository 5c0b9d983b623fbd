import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadJob } from '../../bench/runs.js';
import { Agent } from '../../node-agent/agent.js';
import { CODES } from '../../src/kernel/kernel.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import { sizeOf } from '../../src/numerical/engines/blocks.js';
import { reduceSubtree, subtreesOf, TreeTop } from '../../src/numerical/engines/reduction.js';
import { CODEC_NAMES, decode, encode } from '../../src/wire/codecs.js';
import { inProcessLinks } from '../../src/wire/link.js';
import { check } from '../support/properties.js';
import { inProcess, run } from '../support/run.js';

describe.each(CODEC_NAMES)('the %s codec', (codec) => {
  test('keeps every number, also from frames that are not aligned', () => {
    const special = new Float64Array([-0, NaN, Infinity, -Infinity, 5e-324, 2 ** 53, -(2 ** 31) - 1]);
    const property = fc.property(
      fc.float64Array(),
      fc.float32Array(),
      fc.uint32Array(),
      (doubles, singles, wholes) => {
        const message = { kind: 'x', special, nested: [{ doubles }, singles.subarray(1)], wholes };
        const shifted = encode(message, codec).map((frame) =>
          Buffer.concat([Buffer.alloc(1), frame]).subarray(1),
        );
        expect(decode(shifted)).toEqual({ message, codec });
      },
    );
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('refuses a missing or an extra frame', () => {
    const frames = encode({ values: new Float32Array(3) }, codec);
    expect(() => decode([...frames, new Uint8Array(4)])).toThrow('does not name');
    expect(() => decode([frames[0].subarray(0, -1), ...frames.slice(1)])).toThrow();
  });
});

test('the typed codec sends an array as a frame of its own, uncopied', () => {
  const values = new Float32Array(1000);
  const [header, frame] = encode({ values }, 'typed');
  expect(header.length).toBeLessThan(40);
  expect(frame.buffer).toBe(values.buffer);
  expect(() => decode([header, frame.subarray(4)])).toThrow('length');
});

test('small arrays share frames, whatever their sizes and types, and large ones are still not copied', () => {
  const types = fc.constantFrom(Uint8Array, Float32Array, Float64Array);
  const lengths = fc.oneof(fc.nat(9), fc.integer({ min: 4000, max: 4200 }), fc.nat(40_000));
  const property = fc.property(fc.array(fc.tuple(types, lengths), { maxLength: 30 }), (shapes) => {
    const arrays = shapes.map(([type, length], rank) => new type(length).fill(rank + 1));
    const frames = encode({ arrays }, 'typed');
    const bytesOf = (array) => [
      array.constructor,
      Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString('latin1'),
    ];
    expect(decode(frames).message.arrays.map(bytesOf)).toEqual(arrays.map(bytesOf));
    for (const { buffer } of arrays.filter(({ byteLength }) => byteLength >= 2 ** 15))
      expect(frames.some((frame) => frame.buffer === buffer)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
  const [header, shared] = encode({ arrays: [Uint8Array.of(7), Uint8Array.of(9)] }, 'typed');
  expect([...shared]).toEqual([7, 0, 0, 0, 0, 0, 0, 0, 9]);
  expect(() => decode([header, Buffer.concat([shared, Buffer.alloc(1)])])).toThrow('length');
});

test('a sum over blocks is one fixed tree, wherever the cuts fall', () => {
  const tree = (values, first, size) =>
    size === 1
      ? values[first]
      : first + size / 2 >= values.length
        ? tree(values, first, size / 2)
        : tree(values, first, size / 2) + tree(values, first + size / 2, size / 2);
  const property = fc.property(
    fc.integer({ min: 1, max: 20_000 }),
    fc.array(fc.nat(), { maxLength: 6 }),
    (blocks, cuts) => {
      const values = Float64Array.from({ length: blocks }, (_, at) => Math.tan(at + 1) ** 3);
      const edges = [0, ...cuts.map((cut) => cut % (blocks + 1)).sort((a, b) => a - b), blocks];
      const ranges = edges.slice(1).map((end, rank) => ({ first: edges[rank], end }));
      const parts = ranges.map((range) =>
        Float64Array.from(subtreesOf(range), (each) =>
          reduceSubtree(values, each.first, sizeOf(each), 'sum'),
        ),
      );
      expect(new TreeTop(ranges).reduce(parts, 0, 'sum')).toBe(tree(values, 0, 2 ** 15));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('only skin data crosses the wire, and none of the names in the model', async () => {
  const bytes = async (count) =>
    (await run('examples/fireflies.yaml', { replicas: [String(count)], steps: 3 })).time.bytesUp;
  expect(await bytes(16_384)).toBe(await bytes(256));
  const { swarm } = await loadJob('examples/arena.yaml', {}, () => undefined);
  expect(JSON.stringify(compile(swarm, 'f32').agents)).not.toMatch(/robot|heading|wheel/i);
});

describe('an agent', () => {
  const kernel = (instructions, stores = []) => ({
    codes: Uint8Array.from(instructions, ([op]) => CODES[op] ?? 255),
    operands: Uint32Array.from(instructions.flatMap(([, operand]) => [operand, 0, 0, 0])),
    constants: new Float64Array(0),
    storedColumns: Uint32Array.from(stores),
    storedValues: new Uint32Array(stores.length),
    outputs: [],
  });
  const load = (step) => ({
    kind: 'load',
    backend: 'reference',
    agentsOnHost: 1,
    timesKernels: false,
    ranges: [{ first: 0, end: 1 }],
    plan: {
      precision: 'f64',
      givenCount: 0,
      populations: [
        {
          count: 1,
          variableCount: 1,
          columnCount: 1,
          initialize: kernel([]),
          observe: kernel([]),
          step,
          trace: { replicas: [], columns: [] },
        },
      ],
    },
  });
  const column = (slot) => ['column', slot];

  /** Gives a function that asks the group's agent. */
  async function greeted({ agents: [{ link }] }) {
    let epoch = 0;
    await link.receive();
    return async (request) => {
      await link.send(encode({ ...request, epoch: ++epoch }, 'typed'));
      return decode(await link.receive()).message;
    };
  }

  test.each([
    [{ kind: 'dance' }, 'no partition is loaded for "dance"'],
    [
      { kind: 'summarize', population: 0, firstColumn: 0, columnCount: 1, withHash: false },
      'no partition is loaded',
    ],
    [load({ ...kernel([]), codes: [] }), 'malformed at plan.populations.0.step.codes'],
    [load({ ...kernel([]), codes: new Uint8Array(1) }), 'differ in length'],
    [load(kernel([['unknown', 0]])), 'instruction 0 (255)'],
    [load(kernel([column(1)])), 'instruction 0 (column)'],
    [load(kernel([['neg', 0]])), 'instruction 0 (neg)'],
    [load(kernel([column(0), ['not', 0]])), 'instruction 1 (not)'],
    [load(kernel([column(0)], [1])), 'stores past its columns'],
  ])('refuses bad request %#, and goes on serving', async (request, message) => {
    const group = inProcess(1);
    const ask = await greeted(group);
    expect(await ask(request)).toMatchObject({ kind: 'failure', message: expect.stringContaining(message) });
    expect(await ask(load(kernel([column(0)])))).toMatchObject({ kind: 'load' });
    await group.close();
  });

  test('refuses blocks and columns that it does not have', async () => {
    const group = inProcess(1);
    const ask = await greeted(group);
    await ask(load(kernel([column(0)])));
    const own = { population: 0, range: { first: 0, end: 1 } };
    const write = { kind: 'write', ...own, columns: Uint32Array.of(0), values: Float64Array.of(7) };
    for (const request of [
      { kind: 'read', ...own, columns: Uint32Array.of(1) },
      { kind: 'read', ...own, population: 1, columns: Uint32Array.of(0) },
      { ...write, range: { first: 0, end: 2 } },
      { ...write, columns: Uint32Array.of(1) },
      { ...write, values: Float64Array.of(7, 8) },
      { kind: 'stage', ranges: [{ first: 0, end: 2 }] },
      { kind: 'settle', onStaged: true },
    ])
      expect(await ask(request)).toMatchObject({ kind: 'failure' });
    await ask(write);
    expect((await ask({ kind: 'read', ...own, columns: Uint32Array.of(0) })).values).toEqual(
      Float64Array.of(7),
    );
    await group.close();
  });

  test('answers any bytes at all, and goes on serving', async () => {
    const group = inProcess(1);
    const [ask, [{ link }]] = [await greeted(group), group.agents];
    const sound = fc.constantFrom(...CODEC_NAMES).map((codec) => encode(load(kernel([column(0)])), codec));
    const spoiled = fc
      .tuple(sound, fc.nat(), fc.uint8Array({ maxLength: 5 }))
      .map(([[first, ...rest], at, bytes]) => {
        const header = Buffer.from(first);
        header.set(bytes.subarray(0, header.length - (at % header.length)), at % header.length);
        return [header, ...rest];
      });
    // Headers that claim billions of items, or nest without end.
    const bombs = [[0xdd, 0xff, 0xff, 0xff, 0xff], [0xdf, 0xff, 0xff, 0xff, 0xff], Array(100_000).fill(0x91)];
    const bomb = fc.constantFrom(...bombs).map((bytes) => [Uint8Array.from([0, ...bytes])]);
    await check(fc.oneof(fc.array(fc.uint8Array(), { maxLength: 3 }), spoiled, bomb), 300, async (frames) => {
      await link.send(frames);
      expect(decode(await link.receive()).message.kind).toBe('failure');
    });
    expect(await ask({ kind: 'time' })).toMatchObject({ kind: 'time' });
    await group.close();
  });

  test('of another release is refused', async () => {
    const { agentEnd, coordinatorEnd } = inProcessLinks();
    await agentEnd.send(encode({ kind: 'hello', release: '0.0.0', host: 'far', cores: 1 }, 'typed'));
    const agents = { agents: [{ name: 'old', link: coordinatorEnd }], close: async () => undefined };
    await expect(run('examples/two-membranes.xml', { agents })).rejects.toThrow('old runs release 0.0.0');
  });

  test('that is the last, and is cut off, ends the run with its name and the step', async () => {
    const { agentEnd, coordinatorEnd } = inProcessLinks();
    const serving = new Agent().serve(agentEnd);
    const agents = { agents: [{ name: 'far', link: coordinatorEnd }], close: () => serving };
    const onProgress = (step) => step === 4 && agentEnd.cut('the cable is out');
    await expect(run('examples/exponential.xml', { agents, onProgress })).rejects.toThrow(
      'far was lost at step 5: the cable is out',
    );
  });
});

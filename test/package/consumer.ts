// What a user's project would hold. test/package/run compiles it against the installed package.
import { build, load, VesicleError, type Result, type Simulation } from 'vesicle';

const arena = await load('node_modules/vesicle/examples/arena.yaml', { replicas: 600, steps: 5 });
const result: Result = await arena.run({ agents: 2, backend: 'cpu', signal: new AbortController().signal });

const doubler = await build({ skin: { variables: { x: 0, y: 0 }, programs: ['2 * x -> y'] } });
const simulation: Simulation = await doubler.open();
await simulation.set({ x: 21 });
await simulation.step();
const answer: number = await simulation.get('y');
await simulation.close();

// @ts-expect-error The options are typed.
const refusal: unknown = await doubler.run({ backend: 'tpu' }).catch((error: unknown) => error);

console.log(result.populations.robot.count, answer, refusal instanceof VesicleError && refusal.kind);

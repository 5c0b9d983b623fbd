// Real agents in virtual time, behind links and devices that fail when they are told to.
import { ReferenceMembranes } from '../../src/active/engines/reference-engine.js';
import { CapacityError } from '../../src/base/errors.js';
import { blockCountIn } from '../../src/numerical/engines/blocks.js';
import { ReferencePartition } from '../../src/numerical/engines/reference-engine.js';
import { ReferenceSensing } from '../../src/numerical/engines/reference-sensing.js';
import { decode, encode } from '../../src/wire/codecs.js';
import { inProcessLinks } from '../../src/wire/link.js';
import { isRelease } from '../../src/wire/peer-messages.js';
import { agentWith } from '../support/run.js';
import { cable, SILENCE_MS, simulatedNetwork } from './network.js';

const HANG_MS = 3000;

/** After these the agent must be dropped. */
export const FATAL_FAULTS = ['kill', 'cut off', 'hang', 'freeze', 'device lost', 'garbage', 'short answer'];
/** After these it must not. */
export const PASSING_FAULTS = ['long kernel', 'stall', 'stale request', 'stale reply'];
/** These befall a message between two agents. A second one may cost either of them. */
export const LINK_FAULTS = ['link cut', 'bad halo'];

/**
 * `faultFor(kind, name)` picks what befalls a request, and `pick(n)` gives a whole number below n.
 * `blockMs` is the time of one block's step, or one membrane's, and `mostBlocks` what the device holds.
 */
function simulatedAgent(
  time,
  name,
  network,
  { blockMs = 1, mostBlocks = Infinity, faultFor, pick = () => 0, weight },
) {
  const { coordinatorEnd, agentEnd } = inProcessLinks();
  const [requests, replies] = [[], []];
  let [fault, isSilent, isFrozen, isWorking, heldBlocks] = [undefined, false, false, false, 0];

  const [down, up] = [coordinatorEnd, agentEnd].map((end) => cable(time, pick, end, () => isSilent));

  function befall(kind) {
    fault = faultFor?.(kind, name);
    if (fault === 'kill') time.after(pick(10), () => agentEnd.cut('it was killed'));
    if (fault === 'cut off') time.after(SILENCE_MS, () => agentEnd.cut('it stopped answering'));
    // What was on its way when the agent was killed may still arrive.
    isSilent ||= fault === 'cut off' || (fault === 'kill' && pick(2) === 0);
  }

  async function sendDown(frames) {
    if (isRelease(frames)) return down(frames);
    befall(decode(frames).message.kind);
    if (fault === 'stale request' && requests.length > 0) down(requests[pick(requests.length)]);
    requests.push(frames);
    down(frames);
  }

  async function sendUp(frames) {
    const { message } = decode(frames);
    const array = ['values', 'rows', 'seconds'].find((key) => message[key]?.length > 0);
    if (fault === 'stale reply' && replies.length > 0) up(replies[pick(replies.length)]);
    if (message.kind !== 'pulse') replies.push(frames);
    if (fault === 'garbage') return up([frames[0].subarray(0, pick(frames[0].length))]);
    if (fault === 'short answer' && array)
      return up(encode({ ...message, [array]: message[array].subarray(1) }, 'typed'));
    up(frames);
  }

  async function onDevice(tookMs, work) {
    isFrozen ||= fault === 'freeze';
    if (fault === 'hang' || isFrozen) await new Promise(() => undefined);
    if (fault === 'device lost') throw new Error('the GPU was lost');
    if (fault === 'no room') throw new CapacityError('it has no room');
    if (fault === 'stall') await time.sleep(HANG_MS / 3);
    isWorking = true;
    await time.sleep(fault === 'long kernel' ? 4 * HANG_MS : tookMs);
    isWorking = false;
    if (fault === 'stall' || fault === 'long kernel') fault = undefined;
    time.working++;
    try {
      return await work();
    } finally {
      time.working--;
    }
  }

  /** A fault may also strike in the middle of a round: as replicas leave, and as children are born. */
  function crowdsOn(real) {
    const kindOf = (method, [, test]) =>
      method === 'duplicate' ? 'bearing' : method === 'pick' && test.outside ? 'leaving' : undefined;
    const methods = ['clear', 'append', 'duplicate', 'write', 'read', 'pick', 'sort', 'run'].map((method) => [
      method,
      (...args) => {
        if (!fault && kindOf(method, args)) befall(kindOf(method, args));
        const blocks = method === 'run' && args[1] === 'step' ? real.lengthOf(args[0]) / 16 : 0;
        return onDevice(blockMs * blocks, () => real[method](...args));
      },
    ]);
    return {
      ...Object.fromEntries(methods),
      lengthOf: (population) => real.lengthOf(population),
      finish: () => real.finish(),
    };
  }

  async function reference(setup, _, Engine = ReferencePartition) {
    const blocks = blockCountIn(setup.ranges);
    if (heldBlocks + blocks > mostBlocks) throw new CapacityError(`it has room for ${mostBlocks} blocks`);
    const real = await onDevice(20, () => new Engine(setup));
    heldBlocks += blocks;
    const costOf = ({ population, task, steps }) =>
      task === 'step' ? steps * blockMs * blockCountIn([setup.ranges[population]]) : 0;
    const inNoTime =
      (method) =>
      (...args) =>
        onDevice(0, () => real[method](...args));
    return {
      device: `${blocks} blocks`,
      run: (launches, given) =>
        onDevice(
          launches.reduce((sum, launch) => sum + costOf(launch), 0),
          () => real.run(launches, given),
        ),
      summarize: inNoTime('summarize'),
      read: inNoTime('read'),
      write: inNoTime('write'),
      close: () => (heldBlocks -= blocks),
      sections: real.sections,
      openForce: inNoTime('openForce'),
      openSummer: inNoTime('openSummer'),
      crowds: real.crowds && crowdsOn(real.crowds),
      ...Object.fromEntries(
        ['copy', 'route', 'pack', 'gather', 'gatherPlanes'].map((method) => [method, inNoTime(method)]),
      ),
      sweep: (sweep) => onDevice(sweep.steps * blockMs * blockCountIn(sweep.spans), () => real.sweep(sweep)),
    };
  }

  async function membranes(setup) {
    const real = await onDevice(20, () => new ReferenceMembranes(setup));
    const methods = ['claim', 'step', 'read', 'insert', 'keep', 'hash'].map((method) => [
      method,
      (...args) => onDevice(method === 'step' ? real.count * blockMs : 0, () => real[method](...args)),
    ]);
    return {
      ...Object.fromEntries(methods),
      device: 'membranes',
      get count() {
        return real.count;
      },
      close: () => real.close(),
    };
  }

  let [workedMs, lastLookMs] = [0, 0];
  const clock = {
    nowMs: time.nowMs,
    workedMs() {
      if (isWorking || isFrozen) workedMs += time.nowMs() - lastLookMs;
      lastLookMs = time.nowMs();
      return workedMs;
    },
    // A thread that spins uses the processor, but runs no timers.
    every: (intervalMs, tick) => time.every(intervalMs, () => isFrozen || tick()),
  };
  const sensing = { reference: (setup, timer) => reference(setup, timer, ReferenceSensing) };
  void agentWith(
    { numerical: { reference }, sensing, active: { reference: membranes } },
    clock,
    network,
  ).serve({
    ...agentEnd,
    send: sendUp,
  });

  function receive() {
    time.waiting++;
    return coordinatorEnd.receive().finally(() => time.waiting--);
  }
  return { name, weight, link: { ...coordinatorEnd, send: sendDown, receive } };
}

/** One for each of the settings. The first are also those of the network between them. */
export function simulatedAgents(time, settings) {
  const networkOf = simulatedNetwork(time, settings[0]);
  const agents = settings.map((each, rank) =>
    simulatedAgent(time, `agent ${rank + 1}`, networkOf(`agent ${rank + 1}`), each),
  );
  return {
    agents,
    hangMs: HANG_MS,
    close: async () => agents.forEach(({ link }) => link.cut('the run is over')),
  };
}

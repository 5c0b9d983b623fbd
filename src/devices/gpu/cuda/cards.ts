// Finds the cards that NVIDIA's driver offers, or the reason why there are none.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../base/errors.js';
import { programPath } from '../../../base/package.js';
import { PRECISIONS } from '../../../kernel/precision.js';
import { EXACT_ROUNDING, type DeviceInfo } from '../../device-info.js';
import { pciAddressIn, type GpuChoice } from '../choice.js';
import { DriverError, given, LIBRARY, loadDriver, type Driver } from './driver.js';
import type { Answer, Card, SlowCalls } from './slow-calls.js';

/** CUDA 11.0, which came with the driver of release 450. */
const LEAST_VERSION = 11_000;
/** Pascal. */
const LEAST_GENERATION = 6;

export async function inThread<Name extends keyof SlowCalls>(
  name: Name,
  operand: Parameters<SlowCalls[Name]>[1],
): Promise<ReturnType<SlowCalls[Name]>> {
  const thread = new Worker(programPath('cuda-thread'), { workerData: { name, operand }, execArgv: [] });
  const [answer] = (await once(thread, 'message')) as [Answer<ReturnType<SlowCalls[Name]>>];
  if ('result' in answer) return answer.result;
  throw new DriverError(answer.status, answer.message);
}

export interface Cuda {
  /** Left out where the host has no such library. Holding it keeps the library loaded between threads. */
  readonly driver?: Driver;
  readonly version?: string;
  /** Those that we can use. */
  readonly cards: readonly Card[];
  /** Those that are too old as well. Left out where the driver could not be asked. */
  readonly visible?: readonly Card[];
  readonly whyNone: string;
}

async function search(): Promise<Cuda> {
  let driver: Driver;
  try {
    driver = loadDriver();
  } catch (error) {
    return {
      cards: [],
      whyNone: `NVIDIA's driver, ${LIBRARY}, did not load: ${messageOf(error).split('\n')[0]}`,
    };
  }
  try {
    const number = Number(given(driver.cuDriverGetVersion));
    const version = `CUDA ${Math.floor(number / 1000)}.${(number % 1000) / 10}`;
    if (number < LEAST_VERSION)
      return {
        driver,
        cards: [],
        whyNone: `NVIDIA's driver is too old: it has ${version}, and Vesicle needs 11.0 (release 450)`,
      };
    const all = await inThread('cards', undefined);
    const visible = process.env.CUDA_VISIBLE_DEVICES;
    const whyNone =
      all.length > 0
        ? `${all[0].name} is too old for Vesicle's CUDA, which needs compute capability ${LEAST_GENERATION}.0`
        : `NVIDIA's driver offers no card${visible === undefined ? '' : ` under CUDA_VISIBLE_DEVICES="${visible}"`}`;
    return {
      driver,
      version,
      visible: all,
      cards: all.filter(({ generation }) => generation >= LEAST_GENERATION),
      whyNone,
    };
  } catch (error) {
    return { driver, cards: [], whyNone: `NVIDIA's driver did not start: ${messageOf(error)}` };
  }
}

let found: Promise<Cuda> | undefined;

/** The driver's list is fixed for the life of a process. */
export const findCuda = (): Promise<Cuda> => (found ??= search());

/** Agents that name no card, or a name that several have, take those in turn. */
export function cardAmong(cards: readonly Card[], { adapter, rank = 0 }: GpuChoice): Card | undefined {
  const matching = cards.filter(
    ({ name, address }) =>
      !adapter || name.includes(adapter) || pciAddressIn(address) === pciAddressIn(adapter),
  );
  return matching.at(rank % Math.max(1, matching.length));
}

export async function findCard(choice: GpuChoice): Promise<{ card?: Card; whyNone: string }> {
  const { cards, whyNone } = await findCuda();
  const unknown = `no card that CUDA offers has "${choice.adapter}" as its address or in its name`;
  return { card: cardAmong(cards, choice), whyNone: cards.length > 0 ? unknown : whyNone };
}

export const infoOfCard = ({ name, address, doubleSlowdown }: Card): DeviceInfo => ({
  description: `${name}, through CUDA`,
  gpuApi: 'cuda',
  card: address,
  rounding: EXACT_ROUNDING,
  precisions: PRECISIONS,
  doubleSlowdown,
  isSoftware: false,
  hasTimestamps: true,
});

// What `vesicle doctor` says of CUDA: its cards, or why there are none.
import { formatBytes } from '../../../base/words.js';
import { findCuda } from './cards.js';

export async function diagnoseCuda(): Promise<string[]> {
  const { cards, version, whyNone } = await findCuda();
  if (cards.length === 0) return [`CUDA: ${whyNone}.`];
  const visible = process.env.CUDA_VISIBLE_DEVICES;
  return [
    `CUDA cards (${version}${visible === undefined ? '' : `, CUDA_VISIBLE_DEVICES="${visible}"`}):`,
    ...cards.map(
      ({ name, address, bytes, doubleSlowdown }) =>
        `  ${address} ${name}, ${formatBytes(bytes)}, f64 at 1/${doubleSlowdown} of the speed of f32`,
    ),
  ];
}

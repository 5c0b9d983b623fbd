// Takes the frames of a swarm's view.
import type { LayerFrame } from '../../../src/formats/frames.js';
import type { Precision } from '../../../src/kernel/precision.js';
import type { Layer, Swarm } from '../../../src/numerical/model/swarm.js';
import type { Camera } from '../../film.js';
import type { SwarmState } from '../state.js';
import { DotCamera, gridCamera } from './layers.js';

/** For the codes of all layers. */
const FRAME_BYTES = 2 ** 16;

/** Those that want less than an equal share get it all, and the others share the rest. */
function sharesOf(wanted: readonly number[]): number[] {
  const [shares, order] = [[...wanted], [...wanted.keys()].sort((a, b) => wanted[a] - wanted[b])];
  let left = FRAME_BYTES;
  order.forEach(
    (layer, rank) =>
      (left -= shares[layer] = Math.min(wanted[layer], Math.floor(left / (order.length - rank)))),
  );
  return shares;
}

export function swarmCamera(
  swarm: Swarm,
  layers: readonly Layer[],
  precision: Precision,
): Camera<SwarmState> {
  const cameras = layers.map((layer) => {
    const { grid } = swarm.populations[layer.population];
    return grid ? gridCamera(swarm, layer, grid, precision) : new DotCamera(swarm, layer, precision);
  });
  const shares = sharesOf(cameras.map(({ wantedBytes }) => wantedBytes));
  return {
    scene: cameras.map(({ scene }) => scene),
    mayStop: swarm.stop !== undefined,
    async capture(state, before) {
      const taken: LayerFrame[] = [];
      for (const [rank, camera] of cameras.entries())
        taken.push(await camera.capture(state, shares[rank], before?.layers[rank]));
      return { step: state.done, layers: taken };
    },
  };
}

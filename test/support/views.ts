// Takes the frames of a run, and reads those of a page.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { loadJob } from '../../bench/runs.js';
import { Film } from '../../coordinator/film.js';
import { swarmCamera } from '../../coordinator/numerical/view/camera.js';
import { decodeFrame, framesIn, valueIn } from '../../src/formats/frames.js';
import { layersOf } from '../../src/numerical/model/view.js';
import { runLoaded } from './run.js';

/** Nothing, if it has nothing to draw. */
export function filmOf({ swarm, steps }, precision = 'f64') {
  const layers = swarm ? layersOf(swarm) : [];
  return layers.length > 0 ? new Film(swarmCamera(swarm, layers, precision), steps) : undefined;
}

export async function filmed(path, options = {}) {
  const job = await loadJob(path, options);
  const film = filmOf(job, options.precision);
  const result = await runLoaded(job, { ...options, film });
  return { ...result, film, frames: film.stills.map(({ bytes }) => decodeFrame(bytes)) };
}

export const valuesIn = ({ channels, shown }, name) =>
  Array.from({ length: shown }, (_, rank) => valueIn(channels[name], rank));

export const pageIn = (folder) => readFileSync(join(folder, 'report.html'), 'utf8');

export function framesOfPage(folder) {
  const [, packed] = /<script type="application\/gzip">(.*?)</.exec(pageIn(folder));
  return Array.from(framesIn(gunzipSync(Buffer.from(packed, 'base64'))), decodeFrame);
}

export const withoutScript = (page) => page.replace(/<script>.*<\/script>/s, '');

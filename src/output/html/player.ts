// The player's place in a page: its controls, and the frames, packed.
import { gzipSync } from 'node:zlib';
import type { Still } from '../../../coordinator/film.js';
import { nameOfAxis, type SceneLayer } from '../../formats/frames.js';
import { Markup, markup } from './markup.js';

const PLANES = [
  [0, 1],
  [0, 2],
  [1, 2],
];

const packed = (stills: readonly Still[]): string =>
  gzipSync(Buffer.concat(stills.map(({ bytes }) => bytes)), { level: 1 }).toString('base64');

/** It leaves out every other frame until they fit, but never the last. */
function packedInto(stills: readonly Still[], mostCharacters: number): string {
  const text = packed(stills);
  if (text.length <= mostCharacters || stills.length <= 2) return text;
  return packedInto(
    stills.filter((_, rank) => rank % 2 === 0 || rank === stills.length - 1),
    mostCharacters,
  );
}

/** `name` begins that of a saved picture. */
export function player(
  name: string,
  scene: readonly SceneLayer[],
  stills: readonly Still[],
  mostCharacters = Infinity,
): Markup {
  const inDepth = scene.find(({ axes, sites }) => axes.length === 3 && !sites);
  const planes = PLANES.map(
    (plane) =>
      markup`<option value="${plane.join()}">${plane.map((axis) => nameOfAxis(scene, axis)).join(' and ')}</option>`,
  );
  const option = (control: string, words: string, isWanted: boolean, isOn = false): Markup | undefined =>
    isWanted
      ? markup`<label><input type="checkbox" name="${control}"${isOn ? new Markup(' checked') : undefined}> ${words}</label>`
      : undefined;
  return markup`<figure class="player" data-first="${String(stills.at(0)?.step)}" data-name="${name}" data-scene="${JSON.stringify(scene)}">
<noscript>The player and the charts need JavaScript.</noscript>
<canvas role="img" tabindex="0"></canvas>
<div class="controls">
<button name="play">Play</button>
<input type="range" name="frame" aria-label="Step" value="0" max="0">
<output name="step"></output>
</div>
<div class="controls">
<button name="out" aria-label="Zoom out">−</button>
<button name="in" aria-label="Zoom in">+</button>
<button name="fit">Fit</button>
<select name="rate" aria-label="Frames a second">${[5, 15, 30, 60].map((rate) => new Markup(`<option value="${rate}"${rate === 30 ? ' selected' : ''}>${rate} a second</option>`))}</select>
${inDepth && markup`<select name="plane" aria-label="Axes">${planes}</select>`}
<button name="save">Save as PNG</button>
${option(
  'paths',
  'paths',
  scene.some(({ hasPaths }) => hasPaths),
  true,
)}
${option(
  'refit',
  'fit colours to each frame',
  scene.some(({ colour, range }) => colour && !range),
)}
${option(
  'follow',
  'fit places to each frame',
  scene.some(({ sites }) => !sites),
)}
</div>
<ul class="layers"></ul>
<p class="note"><span class="extent"></span> <span class="spacing"></span> <span class="on-screen">Drag to move. To zoom, pinch, double-click, or hold Ctrl and scroll.</span></p>
<script type="application/gzip">${new Markup(packedInto(stills, mostCharacters))}</script>
</figure>`;
}

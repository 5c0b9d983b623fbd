// Keeps a live page up with its run.
import morphdomModule from 'morphdom';
import { decodeFrame, type Frame } from '../../formats/frames.js';
import type { FeedEvents } from '../html/feed-events.js';
import { chartsIn, draw, drawChartsIn, forget } from './charts.js';
import { bytesOfBase64, element, find } from './elements.js';
import type { Player } from './player.js';

/** Its types are those of a CommonJS module. */
const morphdom = morphdomModule as unknown as typeof morphdomModule.default;

/** It changes only what differs, so that what the reader has opened, selected or points at stays so. */
function update(place: HTMLElement, html: string): void {
  const before = chartsIn(place);
  morphdom(place, `<div>${html}</div>`, {
    childrenOnly: true,
    onBeforeElUpdated(old, fresh) {
      if (old instanceof HTMLDetailsElement) fresh.toggleAttribute('open', old.open);
      if (!before.includes(old)) return true;
      if (old.dataset.chart === fresh.dataset.chart) return false;
      Object.assign(old, { ariaLabel: fresh.ariaLabel }).dataset.chart = fresh.dataset.chart;
      old.style.height = fresh.style.height;
      draw(old);
      return false;
    },
  });
  before.filter(({ isConnected }) => !isConnected).forEach(forget);
  drawChartsIn(place);
}

export function follow(player?: Player): void {
  const feed = new EventSource('feed');
  const on = <Name extends keyof FeedEvents>(name: Name, take: (data: FeedEvents[Name]) => void): void =>
    feed.addEventListener(name, ({ data }: MessageEvent<string>) =>
      take(JSON.parse(data) as FeedEvents[Name]),
    );
  const status = element('p', 'lead');
  const say = (text: string): void =>
    void Object.assign(status, { textContent: text, hidden: !text, role: 'status' });
  find(document, '#lead', HTMLElement).after(status);
  say('');

  const frames = new Map<number, Frame>();
  let [kept, glimpse, isLive]: [readonly number[], Frame | undefined, boolean] = [[], undefined, true];
  function showFrames(): void {
    const all = kept.flatMap((step) => frames.get(step) ?? []);
    player?.setFrames(glimpse && glimpse.step > (all.at(-1)?.step ?? -1) ? [...all, glimpse] : all, isLive);
  }
  on('parts', (parts) =>
    Object.entries(parts).forEach(([id, html]) => update(find(document, `#${id}`, HTMLElement), html)),
  );
  on('kept', (steps) => {
    kept = steps;
    for (const step of frames.keys()) if (!kept.includes(step)) frames.delete(step);
    showFrames();
  });
  on('frame', (text) => {
    const frame = decodeFrame(bytesOfBase64(text));
    frames.set(frame.step, frame);
    showFrames();
  });
  on('glimpse', (text) => {
    glimpse = decodeFrame(bytesOfBase64(text));
    showFrames();
  });
  on('end', () => {
    feed.close();
    [glimpse, isLive] = [undefined, false];
    showFrames();
    say('The run has ended, so this page cannot be loaded again.');
  });
  const reach = (text: string): void => {
    isLive = !text;
    showFrames();
    say(text);
  };
  feed.addEventListener('open', () => reach(''));
  feed.addEventListener('error', () =>
    reach(
      'The run is out of reach: it has ended, or the tunnel to it is closed. This is the last that it sent.',
    ),
  );
}

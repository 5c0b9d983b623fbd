// Sends each browser what it lacks of a run, and only as fast as it reads. A slow one skips what has become old meanwhile.
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import type { Footage, Still } from '../../../coordinator/film.js';
import type { Parts } from '../html/run-page.js';
import type { FeedEvents } from '../html/feed-events.js';

/** When the run is over, the browsers get so long to take the rest. */
const PARTING_MS = 500;

interface Browser {
  readonly response: ServerResponse;
  /** The parts, stills and lists of stills that it has. */
  readonly sent: WeakSet<object>;
}

const inBase64 = ({ bytes }: Still): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('base64');

export class Feed {
  readonly #browsers = new Set<Browser>();
  #parts: Parts | undefined;
  #glimpse: Still | undefined;
  #isOver = false;

  constructor(private readonly film?: Footage) {}

  get isWatched(): boolean {
    return this.#browsers.size > 0;
  }

  get isReady(): boolean {
    return [...this.#browsers].some(({ response }) => !response.writableNeedDrain);
  }

  subscribe(response: ServerResponse): void {
    const browser = { response, sent: new WeakSet() };
    this.#browsers.add(browser);
    response.on('close', () => this.#browsers.delete(browser)).on('drain', () => this.#send(browser));
    response.flushHeaders();
    this.#send(browser);
  }

  show(news: { readonly parts?: Parts; readonly glimpse?: Still }): void {
    [this.#parts, this.#glimpse] = [news.parts ?? this.#parts, news.glimpse ?? this.#glimpse];
    for (const browser of this.#browsers) this.#send(browser);
  }

  #send({ response, sent }: Browser): void {
    const send = <Name extends keyof FeedEvents>(
      item: object | undefined,
      name: Name,
      data: () => FeedEvents[Name],
    ): void => {
      if (!item || sent.has(item) || response.writableNeedDrain || response.writableEnded) return;
      sent.add(item);
      response.write(`event: ${name}\ndata: ${JSON.stringify(data())}\n\n`);
    };
    const [parts, glimpse, stills] = [this.#parts, this.#glimpse, this.film?.stills];
    if (parts) send(parts, 'parts', () => parts);
    if (stills) send(stills, 'kept', () => stills.map(({ step }) => step));
    if (glimpse && !this.#isOver) send(glimpse, 'glimpse', () => inBase64(glimpse));
    for (const still of stills?.toReversed() ?? []) send(still, 'frame', () => inBase64(still));
    if (this.#isOver) send(this, 'end', () => true);
    if (sent.has(this) && !response.writableEnded) response.end();
  }

  /** `parts` are the last. */
  async end(parts: Parts): Promise<void> {
    const [closings, waiting] = [
      Array.from(this.#browsers, ({ response }) => once(response, 'close')),
      new AbortController(),
    ];
    this.#isOver = true;
    this.show({ parts });
    await Promise.race([Promise.allSettled(closings), setTimeout(PARTING_MS, undefined, waiting)]);
    waiting.abort();
  }
}

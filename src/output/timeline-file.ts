// `--timeline`: the Trace Event format, which Perfetto and Chromium open.
import type { Settings } from '../../coordinator/settings.js';
import { flagPlace } from '../base/errors.js';
import { prepareToWrite, writeWhole } from '../base/files/write.js';
import { Timeline } from '../base/timing/timeline.js';
import { formatSeconds } from '../base/words.js';

const EVENTS_IN_A_PIECE = 10_000;

function* eventsOf({ lanes, firstMs, endMs }: Timeline): Generator<object> {
  // In whole nanoseconds, since a viewer rejects a span that a rounding has pushed into the next.
  const nanoseconds = (ms: number): number => Math.round((Math.min(ms, endMs) - firstMs) * 1e6);
  yield { ph: 'M', name: 'process_name', pid: 1, args: { name: 'Vesicle' } };
  for (const [rank, [lane, spans]] of [...lanes].entries()) {
    const thread = { pid: 1, tid: rank + 1 };
    yield { ph: 'M', name: 'thread_name', ...thread, args: { name: lane } };
    yield { ph: 'M', name: 'thread_sort_index', ...thread, args: { sort_index: rank } };
    let last = 0;
    for (const span of spans) {
      const [start, end] = [Math.max(last, nanoseconds(span.startMs)), nanoseconds(span.endMs)];
      if (end <= start + 1) continue;
      last = end;
      yield { ph: 'X', name: span.name, ...thread, ts: start / 1000, dur: (end - start - 1) / 1000 };
    }
  }
}

function writeEvents(path: string, timeline: Timeline): Promise<void> {
  return writeWhole(path, (write) => {
    let [text, count] = ['{"displayTimeUnit":"ns","traceEvents":[', 0];
    for (const event of eventsOf(timeline)) {
      text += `${count++ > 0 ? ',' : ''}\n${JSON.stringify(event)}`;
      if (count % EVENTS_IN_A_PIECE > 0) continue;
      write(text);
      text = '';
    }
    write(`${text}\n]}\n`);
  });
}

export class TimelineFile {
  readonly spans = new Timeline();

  constructor(readonly path: string) {
    prepareToWrite(path, flagPlace('--timeline', path));
  }

  async write({ notify }: Settings): Promise<void> {
    await writeEvents(this.path, this.spans);
    const { firstMs, endMs } = this.spans;
    if (endMs < Infinity)
      notify(
        `the timeline is full after the first ${formatSeconds((endMs - firstMs) / 1000)} of stepping, and ends there`,
      );
  }
}

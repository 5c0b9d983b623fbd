// The far end of a ping-pong, in a process of its own: it decodes each message, encodes it and sends it back.
import { Dealer } from 'zeromq';
import { serveParent } from '../../base/processes/secret.js';
import { decode, encode } from '../../wire/codecs.js';
import { RAW_MARK, TIMES, type EchoBriefing } from './echo-protocol.js';

async function echo({ endpoint, identity, curve }: EchoBriefing): Promise<void> {
  const dealer = new Dealer({ routingId: identity, linger: 0, ...curve });
  dealer.connect(endpoint);
  await dealer.send(TIMES);
  const times: number[] = [];
  for await (const frames of dealer) {
    if (frames[0].length === 0) {
      await dealer.send(new Uint8Array(Float64Array.from(times.splice(0)).buffer));
    } else if (frames[0][0] === RAW_MARK) {
      times.push(0, 0);
      await dealer.send(frames);
    } else {
      const startMs = performance.now();
      const { message, codec } = decode(frames);
      const decodedMs = performance.now();
      const answer = encode(message as object, codec);
      times.push(decodedMs - startMs, performance.now() - decodedMs);
      await dealer.send([...answer]);
    }
  }
}

serveParent(
  (briefing) => echo(briefing as EchoBriefing),
  () => process.exit(0),
);

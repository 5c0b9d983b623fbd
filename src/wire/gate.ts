// The ZAP handler (ZeroMQ RFC 27). Without one, CURVE encrypts, but lets any client in.
import { Reply, type Context } from 'zeromq';

const Z85_DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';

/** ZAP gives a key as bytes, and the binding knows keys only as Z85 text. */
function z85(bytes: Buffer): string {
  let text = '';
  for (let at = 0; at + 4 <= bytes.length; at += 4) {
    const word = bytes.readUInt32BE(at);
    for (let place = 4; place >= 0; place--) text += Z85_DIGITS[Math.floor(word / 85 ** place) % 85];
  }
  return text;
}

/** Guards every socket of the context. Gives the function that closes it. */
export async function openGate(
  context: Context,
  allowed: readonly string[],
  onRefusal: (clientAddress: string) => void,
): Promise<() => void> {
  const socket = new Reply({ context, linger: 0 });
  await socket.bind('inproc://zeromq.zap.01');
  const serve = async (): Promise<void> => {
    for await (const [version, request, , address, , mechanism, key] of socket) {
      const isAllowed = String(mechanism) === 'CURVE' && allowed.includes(z85(key));
      if (!isAllowed) onRefusal(String(address));
      await socket.send([version, request, isAllowed ? '200' : '400', '', '', '']);
    }
  };
  // If the handler fails, the socket stays bound and requests go unanswered, which lets no one in.
  serve().catch(() => undefined);
  return () => socket.close();
}

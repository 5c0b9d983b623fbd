// What the two processes of a ping-pong agree on.

export interface EchoBriefing {
  readonly endpoint: string;
  readonly identity: string;
  readonly curve?: {
    readonly curveServerKey: string;
    readonly curvePublicKey: string;
    readonly curveSecretKey: string;
  };
}

/** No codec's message begins with this byte. One that does is sent back as it came. */
export const RAW_MARK = 255;

/** Asks for the milliseconds of each trip since the last time, as [trip][deserialize, serialize]. It is also the first word. */
export const TIMES = [new Uint8Array(0)];

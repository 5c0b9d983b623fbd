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

/** Marks a raw message, which is echoed as it came. No codec's message begins with this byte. */
export const RAW_MARK = 255;

/** Asks the far end for its milliseconds, as [trip][deserialize, serialize]. The far end also sends it as a greeting. */
export const TIMES = [new Uint8Array(0)];

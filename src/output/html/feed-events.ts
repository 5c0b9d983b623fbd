// What a live page is sent. Frames are in base64.

export interface FeedEvents {
  /** HTML, by the id of its place. */
  readonly parts: Readonly<Record<string, string>>;
  /** The steps of all frames that the run keeps now. */
  readonly kept: readonly number[];
  /** One of those. */
  readonly frame: string;
  /** The newest, which the next replaces. */
  readonly glimpse: string;
  readonly end: true;
}

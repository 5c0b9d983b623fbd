// Arrow's IPC file format, written a record batch at a time.
import {
  AsyncByteQueue,
  makeData,
  RecordBatch,
  RecordBatchFileWriter,
  Schema,
  Struct,
  type Data,
  type Field,
} from 'apache-arrow';
import type { Write } from './outcome.js';

/** The library's own queue would hold all that the disk has not yet taken. */
class Sink extends AsyncByteQueue {
  constructor(private readonly take: (bytes: Uint8Array) => void) {
    super();
  }

  override write(bytes: Uint8Array): void {
    this.take(bytes);
  }
}

/** Each batch is the data of every field. */
export async function writeArrow(
  write: Write,
  fields: Field[],
  batches: AsyncIterable<Data[]>,
): Promise<void> {
  const schema = new Schema(fields);
  const writer = new RecordBatchFileWriter().reset(new Sink(write), schema);
  for await (const children of batches)
    writer.write(
      new RecordBatch(schema, makeData({ type: new Struct(fields), length: children[0].length, children })),
    );
  writer.finish();
}

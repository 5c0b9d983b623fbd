// The final state in Arrow's IPC file format: a record batch for each piece.
import {
  AsyncByteQueue,
  Field,
  Float32,
  Float64,
  Int64,
  makeData,
  RecordBatch,
  RecordBatchFileWriter,
  Schema,
  Struct,
} from 'apache-arrow';
import { FLOAT_ARRAYS } from '../backends/partition.js';
import type { StatePiece } from '../model/result.js';
import type { Precision } from '../model/swarm.js';

/** The library's own queue would hold all that the disk has not yet taken. */
class Sink extends AsyncByteQueue {
  constructor(private readonly take: (bytes: Uint8Array) => void) {
    super();
  }

  override write(bytes: Uint8Array): void {
    this.take(bytes);
  }
}

export async function writeStateArrow(
  write: (bytes: Uint8Array) => void,
  names: readonly string[],
  pieces: AsyncIterable<StatePiece>,
  precision: Precision,
): Promise<void> {
  const [whole, real] = [new Int64(), precision === 'f32' ? new Float32() : new Float64()];
  const schema = new Schema([new Field('id', whole), ...names.map((name) => new Field(name, real))]);
  const writer = new RecordBatchFileWriter().reset(new Sink(write), schema);
  for await (const { firstId, count: length, values } of pieces) {
    const ids = new BigInt64Array(length).map((_, replica) => BigInt(firstId + replica));
    const floats = new FLOAT_ARRAYS[precision](values);
    const children = [
      makeData({ type: whole, length, data: ids }),
      ...names.map((_, rank) =>
        makeData({ type: real, length, data: floats.subarray(rank * length, (rank + 1) * length) }),
      ),
    ];
    writer.write(new RecordBatch(schema, makeData({ type: new Struct(schema.fields), length, children })));
  }
  writer.finish();
}

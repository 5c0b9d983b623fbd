// The final state in Arrow's IPC file format: a record batch for each piece.
import {
  AsyncByteQueue,
  Dictionary,
  Field,
  Float32,
  Float64,
  Int32,
  Int64,
  Int8,
  makeData,
  RecordBatch,
  RecordBatchFileWriter,
  Schema,
  Struct,
  Utf8,
  vectorFromArray,
  type Data,
} from 'apache-arrow';
import type { StatePiece } from '../../coordinator/result.js';
import { chargeOfKind, labelOfKind } from '../active/model/system.js';
import { FLOAT_ARRAYS, type Precision } from '../kernel/precision.js';
import { CHARGE_NUMBERS, MEMBRANE_COLUMNS, type WriteMembranes } from './active/membrane-rows.js';

/** The library's own queue would hold all that the disk has not yet taken. */
class Sink extends AsyncByteQueue {
  constructor(private readonly take: (bytes: Uint8Array) => void) {
    super();
  }

  override write(bytes: Uint8Array): void {
    this.take(bytes);
  }
}

export async function writeReplicas(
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

export const writeMembranes: WriteMembranes = async (write, system, batches) => {
  const [whole, small] = [new Int64(), new Int8()];
  const [labels, names] = [system.labels, [...system.objects, '']].map((texts) => ({
    type: new Dictionary(new Utf8(), new Int32()),
    dictionary: vectorFromArray(texts, new Utf8()),
  }));
  const types = [whole, whole, labels.type, small, names.type, whole];
  const schema = new Schema(
    MEMBRANE_COLUMNS.map((name, rank) => new Field(name, types[rank], name === 'parent')),
  );
  const writer = new RecordBatchFileWriter().reset(new Sink(write), schema);
  for await (const { membranes, parents, kinds, objects, counts } of batches) {
    const { length } = membranes;
    const wholes = (values: number[], nulls = {}): Data =>
      makeData({ type: whole, length, data: BigInt64Array.from(values, BigInt), ...nulls });
    // The skin is a batch of its own.
    const noParents =
      parents[0] < 0 ? { nullCount: length, nullBitmap: new Uint8Array(Math.ceil(length / 8)) } : {};
    const children = [
      wholes(membranes),
      wholes(parents, noParents),
      makeData({ ...labels, length, data: Int32Array.from(kinds, labelOfKind) }),
      makeData({
        type: small,
        length,
        data: Int8Array.from(kinds, (kind) => CHARGE_NUMBERS[chargeOfKind(kind)]),
      }),
      makeData({ ...names, length, data: new Int32Array(objects) }),
      wholes(counts),
    ];
    writer.write(new RecordBatch(schema, makeData({ type: new Struct(schema.fields), length, children })));
  }
  writer.finish();
};

// A configuration in Arrow's IPC file format.
import {
  Dictionary,
  Field,
  Int32,
  Int64,
  Int8,
  makeData,
  Utf8,
  vectorFromArray,
  type Data,
} from 'apache-arrow';
import { chargeOfKind, labelOfKind } from '../../active/model/system.js';
import { writeArrow } from '../arrow.js';
import { CHARGE_NUMBERS, MEMBRANE_COLUMNS, type WriteMembranes } from './membrane-rows.js';

export const writeMembranes: WriteMembranes = (write, system, rows) => {
  const [whole, small] = [new Int64(), new Int8()];
  const [labels, names] = [system.labels, [...system.objects, '']].map((texts) => ({
    type: new Dictionary(new Utf8(), new Int32()),
    dictionary: vectorFromArray(texts, new Utf8()),
  }));
  const types = [whole, whole, labels.type, small, names.type, whole];
  const fields = MEMBRANE_COLUMNS.map((name, rank) => new Field(name, types[rank], name === 'parent'));
  async function* batches(): AsyncGenerator<Data[]> {
    for await (const { membranes, parents, kinds, objects, counts } of rows) {
      const { length } = membranes;
      const wholes = (values: number[], nulls = {}): Data =>
        makeData({ type: whole, length, data: BigInt64Array.from(values, BigInt), ...nulls });
      // The skin is a batch of its own.
      const noParents =
        parents[0] < 0 ? { nullCount: length, nullBitmap: new Uint8Array(Math.ceil(length / 8)) } : {};
      yield [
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
    }
  }
  return writeArrow(write, fields, batches());
};

// A buffer that begins with some data.
import type { Device, DeviceBuffer } from './device.js';

/** No device binds an empty buffer. */
export const LEAST_BUFFER_BYTES = 16;

export async function upload(device: Device, data: ArrayBufferView<ArrayBuffer>): Promise<DeviceBuffer> {
  const buffer = await device.allocate(Math.max(LEAST_BUFFER_BYTES, data.byteLength));
  if (data.byteLength > 0) await device.write(buffer, 0, data);
  return buffer;
}

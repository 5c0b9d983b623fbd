// Asks Vulkan for its devices. WebGPU gives only names, which are alike for cards of one model.

export interface Card {
  readonly name: string;
  /** On the PCI bus, as in 0000:3b:00.0. */
  readonly address?: string;
  readonly isDiscrete: boolean;
}

const STRUCTURES = { application: 0, instance: 1, properties: 1_000_059_001, pciBus: 1_000_212_000 };
const VULKAN_1_1 = (1 << 22) | (1 << 12);
const DISCRETE_GPU = 2;
const MOST_DEVICES = 256;
const UNWRITTEN = 0xffffffff;

/** Where the fields lie in Vulkan's structures, on a 64-bit system. Each begins with its type and a link. */
const AT = { link: 8, apiVersion: 44, application: 24, deviceType: 32, deviceName: 36, pciDomain: 16 };
const NAME_BYTES = 256;
/** Room for the largest of them. */
const STRUCTURE_BYTES = 1024;

function structure(type: number): Buffer {
  const bytes = Buffer.alloc(STRUCTURE_BYTES);
  bytes.writeUInt32LE(type);
  return bytes;
}

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');

function cardOf(properties: Buffer, pciBus: Buffer): Card {
  const [domain, bus, device, unit] = [0, 4, 8, 12].map((offset) =>
    pciBus.readUInt32LE(AT.pciDomain + offset),
  );
  return {
    name: properties.toString('utf8', AT.deviceName, AT.deviceName + NAME_BYTES).split('\0')[0],
    address: domain === UNWRITTEN ? undefined : `${hex(domain, 4)}:${hex(bus, 2)}:${hex(device, 2)}.${unit}`,
    isDiscrete: properties.readUInt32LE(AT.deviceType) === DISCRETE_GPU,
  };
}

/** None, where there is no Vulkan loader. */
export async function vulkanDevices(): Promise<Card[]> {
  const { default: koffi } = await import('koffi');
  let vulkan: ReturnType<typeof koffi.load>;
  try {
    vulkan = koffi.load('libvulkan.so.1');
  } catch {
    return [];
  }
  const call = (declaration: string, ...args: unknown[]): unknown =>
    (vulkan.func(declaration) as (...given: unknown[]) => unknown)(...args);

  const [application, request] = [structure(STRUCTURES.application), structure(STRUCTURES.instance)];
  application.writeUInt32LE(VULKAN_1_1, AT.apiVersion);
  request.writeBigUInt64LE(koffi.address(application), AT.application);
  const created = new BigUint64Array(1);
  if (call('int vkCreateInstance(void *, void *, void *)', request, null, created) !== 0) return [];

  const [count, devices] = [Uint32Array.of(MOST_DEVICES), new BigUint64Array(MOST_DEVICES)];
  const status = call('int vkEnumeratePhysicalDevices(uint64_t, void *, void *)', created[0], count, devices);
  const cards = [...devices.subarray(0, status === 0 ? count[0] : 0)].map((device) => {
    const [properties, pciBus] = [structure(STRUCTURES.properties), structure(STRUCTURES.pciBus)];
    pciBus.writeUInt32LE(UNWRITTEN, AT.pciDomain);
    properties.writeBigUInt64LE(koffi.address(pciBus), AT.link);
    call('void vkGetPhysicalDeviceProperties2(uint64_t, void *)', device, properties);
    return cardOf(properties, pciBus);
  });
  call('void vkDestroyInstance(uint64_t, void *)', created[0], null);
  return cards;
}

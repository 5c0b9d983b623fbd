// A host's cards, and how one agent gets one of them. Dawn takes the first adapter of a name, and no other.
import { NoDeviceError } from '../../../base/errors.js';
import { pciAddressIn } from '../choice.js';
import { withDriverLog } from './driver-log.js';
import { vulkanDevices, type Card } from './vulkan.js';

export const listCards = async (): Promise<Card[]> => (await withDriverLog(vulkanDevices)).result;

/** One for each discrete card, where there are several. Two drivers may list the same card. */
export const adaptersAmong = (cards: readonly Card[]): string[] => {
  const addresses = new Set(
    cards.flatMap(({ isDiscrete, address }) => (isDiscrete && address ? [address] : [])),
  );
  return addresses.size > 1 ? [...addresses].sort() : [];
};

/** Gives the name to ask Dawn for, once the card that was chosen is the only one of that name. */
export async function singleOut(
  chosen: string,
  devices = vulkanDevices,
  environment = process.env,
): Promise<string> {
  const address = pciAddressIn(chosen);
  if (!address) return chosen;
  const cards = await devices();
  const card = cards.find((each) => each.address === address);
  if (!card) throw new NoDeviceError(`no GPU has the PCI address ${address}`);
  const isAlone = (among: readonly Card[]): boolean =>
    among.every((each) => each.address === address || !each.name.includes(card.name));
  if (isAlone(cards)) return card.name;

  // Mesa's device-select layer hides the others, whatever their driver. That of Mesa 22.3 keeps the wrong card.
  environment.DRI_PRIME = `pci-${address.replace(/[:.]/g, '_')}`;
  environment.MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE = '1';
  if (isAlone(await devices())) return card.name;
  throw new NoDeviceError(
    `the GPU at ${address} cannot be told from another ${card.name}; that takes the device-select layer of a recent Mesa (mesa-vulkan-drivers), and "agents: 1" does without, unless CUDA_VISIBLE_DEVICES is set`,
  );
}

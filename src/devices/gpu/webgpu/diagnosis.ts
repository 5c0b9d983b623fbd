// What `vesicle doctor` says of WebGPU: its adapters, or why there are none.
import { formatBytes } from '../../../base/words.js';
import { describeAdapter, findAdapter, listAdapters, type AdapterSearch } from './adapter.js';
import { listCards } from './cards.js';

const LINUX_ADVICE = [
  'Install the Vulkan loader (Debian and Ubuntu: libvulkan1) and a Vulkan driver for the card:',
  "  NVIDIA: its own driver, with libegl1. In a container, the 'graphics' capability too.",
  '  AMD and Intel: mesa-vulkan-drivers.',
  "  No card, for tests only: conda-forge's mesa-lavapipe, with VK_ICD_FILENAMES set to its",
  "  share/vulkan/icd.d/lvp_icd.x86_64.json. The lavapipe of Debian 12's Mesa is too old.",
];

function whyNoAdapter({ loadError, log }: AdapterSearch): string[] {
  if (loadError)
    return [`The webgpu package did not load: ${loadError}`, 'Run "npm install" again on this machine.'];
  const said = [
    ...new Set(
      log.split('\n').filter((line) => /^(warning|error)/i.test(line) && !line.includes('XDG_RUNTIME_DIR')),
    ),
  ];
  const settings = ['VK_ICD_FILENAMES', 'VK_DRIVER_FILES'].filter((name) => process.env[name]);
  return [
    ...(said.length > 0
      ? ['The drivers said:', ...said.map((line) => `  ${line}`)]
      : ['No driver offered one.']),
    ...settings.map((name) => `${name} limits the search to ${process.env[name]}`),
    ...(process.platform === 'linux' ? LINUX_ADVICE : ["Update the system's graphics driver."]),
  ];
}

export async function diagnose(): Promise<string[]> {
  const search = await findAdapter();
  const { adapter } = search;
  if (!adapter)
    return [
      'GPU: no adapter was found, so runs use the CPU.',
      ...whyNoAdapter(search).map((line) => `  ${line}`),
    ];
  const adapters = await listAdapters();
  const cards = (await listCards()).filter(({ address, isDiscrete }) => address && isDiscrete);
  return [
    'GPU adapters:',
    ...adapters.map(({ name, api }) => `  ${name} (${api})`),
    ...(cards.length > 0
      ? ['Cards by PCI address:', ...cards.map(({ name, address }) => `  ${address} ${name}`)]
      : []),
    `--backend gpu uses ${describeAdapter(adapter)}. One buffer holds ${formatBytes(adapter.limits.maxStorageBufferBindingSize)}.`,
    ...(adapter.info.isFallbackAdapter
      ? ['It is good for tests, not for speed: --backend auto never picks it.']
      : []),
  ];
}

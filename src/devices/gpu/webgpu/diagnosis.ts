// What `vesicle doctor` says of WebGPU: its adapters, or why there are none.
import { formatBytes } from '../../../base/words.js';
import { NO_ADAPTER } from '../../device-info.js';
import { listAdapters, type AdapterSearch } from './adapter.js';
import { listCards } from './cards.js';

const LINUX_ADVICE = [
  'Install the Vulkan loader (Debian and Ubuntu: libvulkan1) and a Vulkan driver for the card:',
  "  NVIDIA: its own driver, with libegl1. In a container, the 'graphics' capability too.",
  '  AMD and Intel: mesa-vulkan-drivers.',
  "  No card, for tests only: conda-forge's mesa-lavapipe, with VK_ICD_FILENAMES set to its",
  "  share/vulkan/icd.d/lvp_icd.x86_64.json. The lavapipe of Debian 12's Mesa is too old.",
];

/** Dawn comes ready built, so installing it again helps only if its file is missing. */
export function cureFor(loadError: string, platform = process.platform): string {
  if (loadError.includes('GLIBCXX_'))
    return "It needs the libstdc++ of GCC 12, and glibc 2.34. Put a newer libstdc++, such as conda-forge's, on LD_LIBRARY_PATH. An NVIDIA card needs no Dawn.";
  if (loadError.includes('GLIBC_'))
    return 'It needs glibc 2.34, which RHEL and Rocky 8 lack. Run Vesicle in a container of a newer system. An NVIDIA card needs no Dawn.';
  if (/cannot find (module|package)/i.test(loadError))
    return 'The webgpu package is missing, or has no build for this system. Run "npm install" on this machine.';
  if (platform === 'win32') return "It needs Microsoft's Visual C++ runtime.";
  if (platform === 'darwin') return 'It is built for macOS 26.';
  return 'Install the library that this message names.';
}

function whyNoAdapter({ loadError, log, whyNone }: AdapterSearch): string[] {
  if (loadError && whyNone === NO_ADAPTER) return [`Dawn did not load: ${loadError}`, cureFor(loadError)];
  if (whyNone !== NO_ADAPTER) return [`${whyNone}.`];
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

export async function diagnoseWebGpu(search: AdapterSearch): Promise<string[]> {
  const { adapter } = search;
  if (!adapter) return ['WebGPU: no adapter was found.', ...whyNoAdapter(search).map((line) => `  ${line}`)];
  const adapters = await listAdapters();
  const cards = (await listCards()).filter(({ address, isDiscrete }) => address && isDiscrete);
  return [
    'WebGPU adapters:',
    ...adapters.map(({ name, api }) => `  ${name} (${api})`),
    ...(cards.length > 0
      ? ['Cards by PCI address:', ...cards.map(({ name, address }) => `  ${address} ${name}`)]
      : []),
    `  One buffer holds ${formatBytes(adapter.limits.maxStorageBufferBindingSize)}.`,
  ];
}

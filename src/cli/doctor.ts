// `vesicle doctor`: what this machine can run, and what it lacks.
import { availableParallelism, totalmem } from 'node:os';
import type { Command } from 'commander';
import { messageOf } from '../base/errors.js';
import { hostMemory } from '../base/host/host.js';
import { RELEASE } from '../base/package.js';
import { counted, formatBytes, printable } from '../base/words.js';

async function socketReport(): Promise<string> {
  try {
    return `ZeroMQ ${(await import('zeromq')).version}`;
  } catch (error) {
    return `ZeroMQ did not load, so --agents will not work: ${messageOf(error).split('\n')[0]}`;
  }
}

function memoryReport(): string {
  const { limitBytes } = hostMemory();
  const limit =
    limitBytes < totalmem() ? `, of which this job or container may use ${formatBytes(limitBytes)}` : '';
  return `${formatBytes(totalmem())} of memory${limit}`;
}

async function doctor(): Promise<void> {
  const lines = [
    `Vesicle ${RELEASE}, Node.js ${process.versions.node}, ${process.platform} ${process.arch}`,
    `${counted(availableParallelism(), 'core')}, ${memoryReport()}`,
    await socketReport(),
    ...(await (await import('../devices/gpu/registry.js')).diagnoseGpu()),
  ];
  process.stdout.write(`${lines.map(printable).join('\n')}\n`);
}

export function addDoctorCommand(program: Command): void {
  program.command('doctor').description('list the GPUs, or say why there are none').action(doctor);
}

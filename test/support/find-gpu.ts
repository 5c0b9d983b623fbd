// Looks once for a WebGPU adapter, in a process of its own.
import { execFileSync } from 'node:child_process';

export default function setup(project) {
  const report = execFileSync(process.execPath, ['dist/programs/vesicle.cjs', 'doctor'], {
    encoding: 'utf8',
  });
  const hasGpu = report.includes('WebGPU adapters:');
  project.provide('hasGpu', hasGpu);
  if (hasGpu) return;
  if (process.env.VESICLE_REQUIRE_GPU) throw new Error(`VESICLE_REQUIRE_GPU is set, but:\n${report}`);
  return () =>
    console.warn('The GPU tests were skipped: there is no adapter. "vesicle doctor" says what to install.');
}

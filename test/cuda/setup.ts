// Builds the mock of NVIDIA's driver. The tests use it in place of a card, unless the host has one.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'vesicle-cuda-'));
  const flags = ['-std=c++17', '-O2', '-ffp-contract=off', '-shared', '-fPIC'];
  execFileSync('g++', [...flags, '-o', join(folder, 'libcuda.so.1'), 'test/cuda/driver/libcuda.cpp']);
  project.provide('mockDriver', folder);
  const report = execFileSync(process.execPath, ['dist/programs/vesicle.cjs', 'doctor'], {
    encoding: 'utf8',
  });
  if (!report.includes('CUDA cards')) process.env.LD_LIBRARY_PATH = folder;
  return () => rmSync(folder, { recursive: true });
}

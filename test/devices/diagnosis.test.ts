import { expect, test } from 'vitest';
import { cureFor } from '../../src/devices/gpu/webgpu/diagnosis.js';

test.each([
  ["/lib64/libc.so.6: version `GLIBC_2.34' not found (required by dawn.node)", 'linux', 'glibc 2.34'],
  [
    "/lib64/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by dawn.node)",
    'linux',
    'newer libstdc++',
  ],
  ['The specified module could not be found.', 'win32', 'Visual C++ runtime'],
  ['dlopen(dawn.node, 0x0001): Symbol not found', 'darwin', 'macOS 26'],
])('installing again is not the advice for %s', (message, platform, cure) => {
  expect(cureFor(message, platform)).toContain(cure);
  expect(cureFor(message, platform)).not.toContain('npm install');
});

test('it is where the package is missing', () => {
  expect(cureFor("Cannot find package 'webgpu' imported from vesicle.cjs")).toContain('npm install');
});

// From WebAssembly text to a module. Only an agent's first thread loads the assembler.
import compile from 'watr/compile';

export const assemble = (text: string): WebAssembly.Module =>
  new WebAssembly.Module(compile(text) as Uint8Array<ArrayBuffer>);

// From WebAssembly text to a module.

export async function assemble(text: string): Promise<WebAssembly.Module> {
  const { default: compile } = await import('watr/compile');
  return new WebAssembly.Module(compile(text) as Uint8Array<ArrayBuffer>);
}

// Finds and makes elements. A text never passes through HTML here.

export function find<Found extends HTMLElement>(
  root: ParentNode,
  selector: string,
  Kind: new () => Found,
): Found {
  const found = root.querySelector(selector);
  if (!(found instanceof Kind)) throw new Error(`the page lacks ${selector}`);
  return found;
}

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('this browser cannot draw on a canvas');
  return context;
}

export function bytesOfBase64(text: string): Uint8Array<ArrayBuffer> {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

/** Decodes into `target`, a slice at a time so that a large asset is never held twice. */
export function decodeBase64(encoded: string, target: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  let length = 0;
  for (let at = 0; at < encoded.length; at += 16_384) {
    const slice = atob(encoded.slice(at, at + 16_384));
    for (let index = 0; index < slice.length; index++) target[length++] = slice.charCodeAt(index);
  }
  return target.subarray(0, length);
}

export function decodeHex(encoded: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(encoded.length / 2);
  for (let at = 0; at < bytes.length; at++) bytes[at] = Number.parseInt(encoded.slice(2 * at, 2 * at + 2), 16);
  return bytes;
}

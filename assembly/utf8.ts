// Checks that bytes from a caller are UTF-8, as `TextDecoder` does. ASCII is skipped 32 bytes at a time. Linear.
import { INPUT } from './layout';

/** The length of the character at `at`, whose first byte is beyond ASCII, or 0 if it is malformed. */
@inline
function checkedWidth(at: usize): usize {
  const bytes = bswap(load<u32>(at));
  if ((bytes & 0xe0c00000) == 0xc0800000) return bytes >= 0xc2000000 ? 2 : 0;
  // Neither an overlong form nor a surrogate.
  if ((bytes & 0xf0c0c000) == 0xe0808000) return bytes >= 0xe0a00000 && (bytes & 0xffe00000) != 0xeda00000 ? 3 : 0;
  return (bytes & 0xf8c0c0c0) == 0xf0808080 && bytes >= 0xf0900000 && bytes < 0xf4900000 ? 4 : 0;
}

export function isUtf8(length: usize): bool {
  const end = INPUT + length;
  store<u8>(end, 0xff);
  let at = INPUT;
  while (true) {
    const high = i8x16.bitmask(v128.load(at)) | (i8x16.bitmask(v128.load(at, 16)) << 16);
    if (!high) {
      at += 32;
      continue;
    }
    at += ctz(high);
    while (load<i8>(at) < 0) {
      const width = checkedWidth(at);
      if (!width) return at == end;
      at += width;
    }
  }
}

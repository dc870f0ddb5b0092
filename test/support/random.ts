/** A small seeded generator (xorshift32), so that a conversation is a function of its seed. */
export function createRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const int = (least, most) => least + Math.floor(next() * (most - least + 1));
  next();
  return { int, chance: (share) => next() < share, pick: (items) => items[int(0, items.length - 1)] };
}

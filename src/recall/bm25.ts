export { presence, rarity } from '../text/bm25.ts';

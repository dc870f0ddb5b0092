import { describe, it } from 'vitest';
import { FORMATS } from '../support/conversation.ts';
import { holds } from './holds.ts';
import * as laws from './laws/one-call.ts';

describe.each(FORMATS)('generated %s conversations', (format) => {
  it('give the same bytes on WASM and JS', () => holds(laws.enginesAgree, format, 6));
  it('keep every promise on this runtime', () => holds(laws.keepsPromises, format, 4, { having: ['repeats'] }));
});

import { describe, it } from 'vitest';
import { FORMATS } from '../support/conversation.ts';
import { holds } from './holds.ts';
import * as laws from './laws/sequences.ts';

describe.each(FORMATS)('the requests of a generated %s conversation', (format) => {
  it('each extend the one before, except at a reported cut', () => holds(laws.extendsExceptAtCuts, format, 5));
  it('keep every promise when output is fed back as history', () => holds(laws.survivesFeedback, format, 5));
  it('keep them when output is compacted again to a smaller budget', () => holds(laws.recompactsToLess, format, 10));
  it('are the same with a warm cache, after edits, branches and new options too', () =>
    holds(laws.cacheChangesNothing, format, 3));
});

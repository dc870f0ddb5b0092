import { describe, it } from 'vitest';
import { FORMATS } from '../support/conversation.ts';
import { holds } from './holds.ts';
import { keepsPromises } from './laws/one-call.ts';
import * as laws from './laws/thinking.ts';

describe.each(['anthropic', 'openai-chat', 'ai-sdk'])('thinking that is bound to its prefix, in %s', (format) => {
  const settings = { model: 'claude-opus-5-5', having: ['thinking'] };
  it('stays valid whenever compaction begins', () => holds(laws.bindsOnBareCalls, format, 4, settings));
  it('stays valid and is kept between cuts with everyRequest', () =>
    holds(laws.bindsOnEveryRequest, format, 4, settings));
  it('stays valid after joining midway with since', () => holds(laws.bindsAfterJoining, format, 4, settings));
  it('stays valid when output is fed back as history', () => holds(laws.bindsWhenFedBack, format, 4, settings));
});

describe.each(FORMATS)('signed thinking that is not bound, in %s', (format) => {
  const settings = { having: ['thinking'] };
  it('stays byte for byte or leaves whole', () => holds(keepsPromises, format, 6, settings));
  it('stays with the open tool round', () => holds(laws.keepsOpenRoundThinking, format, 8, settings));
});

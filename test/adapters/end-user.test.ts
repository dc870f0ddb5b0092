import { expect, test } from 'vitest';
import { endUserOf } from '../../src/adapters/end-user.ts';

test.each([
  [{}, undefined],
  [{ user: 'shop', safety_identifier: 'ada' }, 'shop ada'],
  [{ providerOptions: { anthropic: { metadata: { userId: 'ada' } }, openai: { user: 'ada' } } }, 'ada'],
  [{ providerOptions: { contextfold: { user: 'ada' }, openai: { user: 'shop' } } }, 'ada shop'],
])('%j names %s', (request, name) => expect(endUserOf(request)).toBe(name));

import { compact, type Report } from 'contextfold';
import { compactionMiddleware } from 'contextfold/ai-sdk';
import * as aiSdkLite from 'contextfold/ai-sdk/lite';
import { memoryStore, openConversation } from 'contextfold/conversation';
import * as durableObject from 'contextfold/conversation/durable-object';
import { indexedDbStore } from 'contextfold/conversation/lite';
import { compactingFetch } from 'contextfold/fetch';
import * as fetchLite from 'contextfold/fetch/lite';
import { hash } from 'contextfold/kernels';
import { countTokens } from 'contextfold/lite';
import { createApp } from 'contextfold/worker';

const { body, report } = compact({ model: 'gpt-5' as const, messages: [] }, { budget: 1000 });

export const typed: ['gpt-5', Report, number, bigint, typeof fetch] = [
  body.model,
  report,
  countTokens(''),
  hash(''),
  compactingFetch({ budget: 1000 }),
];
export const lite = [
  aiSdkLite.compactionMiddleware(),
  fetchLite.compactingFetch({ onCut: ({ requestId }) => requestId.length }),
];
export const others = [compactionMiddleware, createApp, durableObject, indexedDbStore, memoryStore, openConversation];

// @ts-expect-error Options are checked, so the types did not decay to `any`.
compact([], { budget: 'many' });
// @ts-expect-error Likewise.
openConversation({ store: memoryStore(), budget: 'many' });

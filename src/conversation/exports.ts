// What `contextfold/conversation` and `contextfold/conversation/lite` both export.
export { ContextfoldError } from '../errors.ts';
export { anthropicSummariser } from '../summaries/anthropic.ts';
export { extractiveSummariser } from '../summaries/extractive.ts';
export { openAiSummariser } from '../summaries/openai.ts';
export type { ModelSummariserOptions } from '../summaries/options.ts';
export type { RangeMessage, Summariser, Summary, SummaryInput } from '../summaries/summariser.ts';
export type { Appended } from './append.ts';
export type { CompactionResult } from './compaction/compact.ts';
export type { Conversation } from './conversation.ts';
export type { JsonCodec } from './log/codec.ts';
export type { ConversationEvent } from './log/events.ts';
export type { AppendOptions, CompactionOptions, ConversationOptions, HistoryOptions, LogOptions } from './options.ts';
export type { LogPage, OpenCompaction, Prepared, Status, View } from './results.ts';
export { type IndexedDbStoreOptions, indexedDbStore } from './stores/indexed-db.ts';
export { memoryStore } from './stores/memory.ts';
export type { ConversationStore, StoreWrite } from './stores/store.ts';

export type { StateStore } from '../state/store.ts';
export type { Authenticate } from './access.ts';
export { type AppOptions, createApp } from './app.ts';
export { ConversationObject } from './conversations/index.ts';
export type { AppEnv, Env } from './env.ts';
export type { Stats, StatsRow, StatsStore } from './stats/figures.ts';
export { StatsObject } from './stats/object.ts';
export { SummaryObject } from './summaries.ts';

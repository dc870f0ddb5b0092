// What `wrangler deploy` deploys.
import { createApp } from './app.ts';
import { warmUpIsolate } from './warm-up.ts';

warmUpIsolate();

export { ConversationObject } from './conversations/index.ts';
export { StatsObject } from './stats/object.ts';
export { SummaryObject } from './summaries.ts';
export default createApp();

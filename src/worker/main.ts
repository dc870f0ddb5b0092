// What `wrangler deploy` deploys.
import { createApp } from './app.ts';

export { ConversationObject } from './conversations/index.ts';
export default createApp();

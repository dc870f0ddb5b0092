import { createApp } from 'contextfold/worker';
import { job } from './job.js';

export { ConversationObject } from 'contextfold/worker';

const app = createApp();

export default {
  async fetch(request, env, context) {
    const isOurs = new URL(request.url).pathname === '/job';
    return isOurs ? Response.json(job(await request.json())) : app.fetch(request, env, context);
  },
};

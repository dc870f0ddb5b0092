export { ConversationObject } from './object.ts';
export { conversationRoutes } from './routes.ts';
export type { ConversationBindings } from './settings.ts';

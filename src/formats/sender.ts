import type { Message } from './format.ts';
import { messageFields } from './langchain-forms.ts';
import { optionalString } from './shape.ts';

/** Who sent a message, in the formats that have a field for it: OpenAI's chat messages, and LangChain's in any form. */
export const senderOf = ({ raw }: Message): string | undefined => optionalString(messageFields(raw).name);

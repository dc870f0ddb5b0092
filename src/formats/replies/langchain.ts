// A reply in LangChain is the model's message, which the adapter holds under `message`. It always arrives whole.
import { fieldsOf, nameOf } from '../shape.ts';
import type { ReplyFormat } from './reply-format.ts';

/** Each integration passes on its provider's own word for why the model stopped. */
const STOPPED_SHORT = /length|max_(output_)?tokens|exceeded|filter|refusal|safety|guardrail|incomplete/i;
const STOP_FIELDS = ['finish_reason', 'finishReason', 'stop_reason', 'stopReason', 'done_reason', 'status'];

export const langchainReplies: Pick<ReplyFormat, 'turnOf' | 'isComplete'> = {
  turnOf: ({ message }) => (message ? [fieldsOf(message)] : []),
  isComplete({ message }) {
    const { additional_kwargs, response_metadata } = fieldsOf(message);
    const fields = { ...fieldsOf(additional_kwargs), ...fieldsOf(response_metadata) };
    return Boolean(message) && !STOP_FIELDS.some((name) => STOPPED_SHORT.test(nameOf(fields[name])));
  },
};

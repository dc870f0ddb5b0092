import { type Answered, answerTo } from '../ask.ts';
import type { Program } from '../client.ts';

interface Message<Answer> {
  readonly type: string;
  readonly response?: { readonly response?: Answer };
}

/** A session that calls no model, starts none of the user's hooks, plugins or servers, and is not saved. */
const SESSION_FLAGS = [
  '--print',
  '--verbose',
  '--input-format=stream-json',
  '--output-format=stream-json',
  '--safe-mode',
  '--no-session-persistence',
];

/** Puts one of the Agent SDK's control requests to Claude Code. */
export async function askClaude<Answer>(program: Program, request: object): Promise<Answered<Answer>> {
  const { answer, ended } = await answerTo<Message<Answer>>(
    { ...program, args: [...SESSION_FLAGS, ...program.args] },
    [{ type: 'control_request', request_id: 'contextfold', request }],
    ({ type }) => type === 'control_response',
  );
  return { answer: answer?.response?.response, ended };
}

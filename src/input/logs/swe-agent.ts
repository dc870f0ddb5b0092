// The trajectories of SWE-agent and mini-swe-agent hold the messages as they were sent, with fields of their own added.
import type { Json } from '../../formats/format.ts';
import { fieldsOf, nameOf, objectsIn, without } from '../../formats/shape.ts';
import { type Log, modelField, sourceAt } from './log.ts';
import { objectsWrittenIn } from './written-json.ts';

export const isSweAgentTrajectory = (row: Json): boolean =>
  objectsIn(row.history).some((message) => 'role' in message && 'content' in message) && !('messages' in row);

function chatMessageOf({ role, content, tool_calls, tool_call_id, tool_call_ids, thinking_blocks }: Json): Json {
  if (role === 'tool') return { role, tool_call_id: tool_call_id ?? [tool_call_ids].flat()[0], content };
  return {
    role,
    content,
    ...(objectsIn(tool_calls).length > 0 && { tool_calls }),
    ...(objectsIn(thinking_blocks).length > 0 && { thinking_blocks }),
  };
}

/** SWE-agent's `.traj`, as a Chat Completions request. It holds no tools and no times. */
export function readSweAgentTrajectory(row: Json): Log {
  const history = objectsIn(row.history);
  const own = history.filter(({ agent }) => agent === undefined || agent === history[0].agent);
  const [config = {}] = objectsWrittenIn(row.replay_config);
  return {
    body: { ...modelField(fieldsOf(fieldsOf(config.agent).model).name), messages: own.map(chatMessageOf) },
    sources: own.map(() => sourceAt(row)),
    counts: { 'Subagent messages left out': history.length - own.length },
  };
}

/** The last message, which says how the run ended. No model read it. */
const isExit = ({ role }: Json): boolean => role === 'exit';
/** With the Responses API, a reply is recorded as the whole response. */
const isResponse = ({ object }: Json): boolean => object === 'response';

export const isMiniSweAgentTrajectory = (row: Json): boolean =>
  nameOf(row.trajectory_format).startsWith('mini-swe-agent') || objectsIn(row.messages).some(isExit);

/** mini-swe-agent's `.traj.json`, as a request of the API that it used. It holds no tools. */
export function readMiniSweAgentTrajectory(row: Json): Log {
  const recorded = objectsIn(row.messages).filter((message) => !isExit(message));
  const entries = recorded.flatMap((message) => {
    const source = sourceAt(row, fieldsOf(message.extra).timestamp ?? message.timestamp);
    const items = isResponse(message) ? objectsIn(message.output) : [without(message, 'extra', 'timestamp')];
    return items.map((item) => ({ item, ...source }));
  });
  const { model_name } = fieldsOf(fieldsOf(fieldsOf(row.info).config).model);
  return {
    body: {
      ...modelField(model_name),
      [recorded.some(isResponse) ? 'input' : 'messages']: entries.map(({ item }) => item),
    },
    sources: entries,
    counts: {},
  };
}

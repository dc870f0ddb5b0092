// Some agents have no native tool calls. The model writes a call into its reply, as tags, JSON or a fenced command,
// and the host sends the output back as user text.

export interface TextCall {
  readonly tool: string;
  readonly input: Record<string, string>;
  /** Written as tags or by the tool's name. Any reply may end in a fenced block, so that form is far less sure to be a call. */
  readonly isTagged: boolean;
}

/** A call ends within this many characters of its reply's end. */
const TAIL = 200;
const CLOSING_TAG = /<\/([\w.:-]+)>([^<>]*)$/;
const FIELD = /\s*<([\w.:-]+)>\n?([\s\S]*?)\n?<\/\1>/y;
const ACTION = /^Action: *([\w.-]+)(?:\s+Action Input: *|(?=[[(]))([\s\S]*)/m;
const JSON_CALL = /["'](?:tool|tool_name|action|name)["']: ?["']([\w.-]+)([\s\S]*)/;

function taggedCall(text: string): TextCall | undefined {
  const [, tool, after] = CLOSING_TAG.exec(text.slice(-TAIL)) ?? [];
  const start = tool ? text.lastIndexOf(`<${tool}`) : -1;
  if (!tool || start < 0) return undefined;
  const body = text.slice(text.indexOf('>', start) + 1, -tool.length - 3 - after.length).trim();
  const fields: [string, string][] = [];
  FIELD.lastIndex = 0;
  for (let found = FIELD.exec(body); found; found = FIELD.exec(body)) fields.push([found[1], found[2]]);
  return { tool, input: fields.length ? Object.fromEntries(fields) : { input: body }, isTagged: !after };
}

/** The call that a reply ends in, if it ends in anything shaped like one. */
export function textCallOf(reply: string): TextCall | undefined {
  const text = reply.trimEnd().replace(/<end_\w+>$/, '');
  if (text.endsWith('```')) {
    const start = text.lastIndexOf('```', text.length - 4);
    const command = text.slice(text.indexOf('\n', start) + 1, -3).trim();
    return start < 0 ? undefined : { tool: 'command', input: { command }, isTagged: false };
  }
  const call = text.endsWith('>') ? null : (ACTION.exec(text) ?? (/[}\]]$/.test(text) ? JSON_CALL.exec(text) : null));
  return call ? { tool: call[1], input: { input: call[2] }, isTagged: true } : taggedCall(text);
}

// Some calls return what could not be fetched again. They are told by their shape and by what their tools say of
// themselves, so that they are found in any agent.
import { fieldsOf } from '../formats/shape.ts';
import { type Action, fieldOf, textField, wordsOf } from './describe-call.ts';

export type ToolRole =
  /** It loads a skill or other instructions. */
  | 'instructions'
  /** The person answers through it. */
  | 'answer'
  /** It puts a plan before the person. */
  | 'plan'
  /** It runs a sub-agent, and returns that agent's report. */
  | 'report';

const INSTRUCTIONS_FILE =
  /(^|[/\\])((skill|agents|claude|gemini|qwen|contributing)\.md|\.\w+rules)$|[/\\](skills|rules)[/\\][^/\\]+\.mdc?$/i;
const FRONT_MATTER = /^[\s\d→|]{0,12}---\r?\n[\s\d→|]{0,12}name: .*\n[\s\d→|]{0,12}description:/;
const QUOTES_PERSON =
  /^[^\n]{0,400}?\b(the user (said|says|answered|replied|responded)|user[_ ](response|answer|reply|feedback)|user has answered)\b/i;
const LEAST_PLAN = 200;
/** A tool says what it does in its first words. Later ones also speak of other tools. */
const DESCRIPTION_LENGTH = 160;

const ROLES: readonly (readonly [ToolRole, name: RegExp, description: RegExp])[] = [
  [
    'answer',
    /\b(ask|clarify|clarification|question|questions|elicit|human)\b|\b(user|request) (input|feedback|confirmation)\b/,
    /\b(asks?|asking|prompts?|questions? (to|for)|(input|confirmation|approval|answer|clarification) from) (the |a )?(user|human|person|operator|customer)\b/,
  ],
  [
    'instructions',
    /\b(skills?|slash|playbook|instructions|guidelines?)\b/,
    /\b(load|read|fetch|get|return|activate|execute|invoke)\w* .{0,50}\b(skill|playbook|runbook|instructions|guidelines|procedure|workflow)/,
  ],
  [
    'report',
    /\b(subagent|agent|delegate)\b/,
    /sub-?agent|\b(launch|spawn|start|run|delegate)\w* .{0,40}\b(agent|worker|specialist)\b|\bdelegates?\b/,
  ],
];

export function roleOf(
  { kind, tool, subject, input, access }: Action,
  output: string,
  description = '',
): ToolRole | undefined {
  const opening = output.slice(0, 600);
  if (/^the user (denied|rejected).*feedback/i.test(opening)) return 'answer';
  if (access?.kind === 'read') {
    return INSTRUCTIONS_FILE.test(subject) || FRONT_MATTER.test(opening) ? 'instructions' : undefined;
  }
  const fields = fieldsOf(input);
  if (kind === 'call' && (textField(fields, /^plan$/i)?.length ?? 0) >= LEAST_PLAN) return 'plan';
  if (QUOTES_PERSON.test(opening)) return 'answer';
  if (kind !== 'call') return kind === 'command' && FRONT_MATTER.test(opening) ? 'instructions' : undefined;
  if (fieldOf(fields, /agent_?(type|name)$/i)) return 'report';
  const [name, about] = [wordsOf(tool), description.slice(0, DESCRIPTION_LENGTH).toLowerCase()];
  const found = ROLES.find((role) => role[2].test(about)) ?? ROLES.find((role) => role[1].test(name));
  return found?.[0];
}

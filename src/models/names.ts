// One model goes by many names: a gateway, a cloud and a snapshot date each add something to its maker's name for it.

/** Longer than any real name, a Bedrock ARN included. It bounds the work that a request's `model` field can cause. */
const MAX_LENGTH = 256;

/** Anything before Claude's name, Bedrock's region and maker as in `us.openai.`, or a host's name and a hyphen. */
const PREFIX = /^.*?(?=claude-)|^(?:[a-z-]+\.(?=[a-z]))*(?:(?:azure|databricks|openai)-)?/;
/** Dates, Bedrock's revisions, and words for a release stage or a reasoning effort, none of which change the model. */
const SUFFIX =
  /(?:-(?:\d{8}|\d{6}|\d{4}-\d\d-\d\d|\d\d-\d\d(?:\d\d)?|00\d|v\d$|latest|preview|exp|beta|high|low|(?<=^claude.*)thinking|$))+$/;

/**
 * The name under which the model table lists a model.
 *
 * @example
 * canonicalName('us.anthropic.claude-sonnet-4-5-20250929-v1:0'); // 'claude-sonnet-4-5'
 * canonicalName('openrouter/openai/gpt-5.4'); // 'gpt-5-4'
 */
export function canonicalName(name: string): string {
  const path = name.slice(-MAX_LENGTH).trim().toLowerCase();
  // LangChain puts the provider before a colon, as OpenAI does `ft` for a fine-tuned model. Others put a variant after one.
  const fields = path.slice(path.lastIndexOf('/') + 1).split(':');
  const [bare] = (fields.length > 1 && /^[a-z_]+$/.test(fields[0]) ? fields[1] : fields[0]).split(/[@[]/);
  return bare
    .replace(PREFIX, '')
    .replace(/[._\s]/g, '-')
    .replace(SUFFIX, '')
    .replace(/^claude-(\d(?:-\d)?)-([a-z]+)/, 'claude-$2-$1')
    .replace(/^(claude-[a-z]+-\d)-0$/, '$1');
}

export interface Release {
  /** The name without its version, which all releases of one line of models share. */
  readonly line: string;
  readonly version: number;
}

/** Splits a canonical name: `claude-sonnet-4-5` is version 4.5 of the line `claude-sonnet-#`. */
export function releaseOf(name: string): Release | undefined {
  const found = /-v?(\d)(?:-(\d\d?))?(?=-|$)/.exec(name);
  if (!found) return undefined;
  // Versions are compared as decimals, where a tenth release would otherwise come before the second.
  const version = Number(`${found[1]}.${Math.min(9, Number(found[2] ?? 0))}`);
  return { line: name.replace(found[0], '-#'), version };
}

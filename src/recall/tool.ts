import * as v from 'valibot';
import { FORMAT_NAMES, type FormatName, type Json } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import { asStrict } from '../formats/tools.ts';
import { checkOptions } from '../options.ts';
import { RECALL_TOOL } from '../text/markers.ts';

const DESCRIPTION =
  'Returns what was removed from this conversation to save room. Give the ref of a step or of a [contextfold: …] ' +
  'marker to get the exact original, or some words to get the passages that match best. It runs nothing again.';

const PARAMETERS = {
  type: 'object',
  properties: { query: { type: 'string', description: 'A ref, such as m12-kqxea, or words to look for.' } },
  required: ['query'],
};

/** The definition of the recall tool, as an entry of a request's `tools`. Answer its calls with `recall`. */
export function recallTool(format: FormatName): Json {
  checkOptions(v.object({ format: v.picklist(FORMAT_NAMES) }), { format });
  return FORMATS[format].toolDefinition(RECALL_TOOL, DESCRIPTION, structuredClone(PARAMETERS));
}

/** The same tool for a request whose other tools are all strict. */
export const strictRecallTool = (format: FormatName): Json =>
  asStrict(FORMATS[format].toolDefinition(RECALL_TOOL, DESCRIPTION, { ...PARAMETERS, additionalProperties: false }));

// The shapes of bodies and replies. `satisfies` ties each reply to the library's own type.
import * as v from 'valibot';
import { FORMAT_NAMES } from '../formats/format.ts';
import { type MessageScore, PASS_NAMES, type Recalled, type Report, type RequestCount } from '../report.ts';
import { STATUSES } from './errors.ts';

const integer = v.pipe(v.number(), v.integer());
const format = v.picklist(FORMAT_NAMES);

/** The format readers check the rest, and let unknown fields through. */
export const providerRequest = v.pipe(
  v.union([v.array(v.looseObject({})), v.looseObject({})]),
  v.description('An Anthropic, OpenAI, Gemini or AI SDK request body, or a bare array of its messages.'),
);

const edit = v.object({
  message: integer,
  path: v.string(),
  action: v.picklist(['shortened', 'removed', 'added']),
  pass: v.picklist([...PASS_NAMES, 'bound-thinking', 'last-resort', 'note']),
  reason: v.string(),
  tokensSaved: integer,
  lossless: v.boolean(),
  reference: v.optional(v.string()),
});

const floor = v.object({
  tokens: integer,
  cause: v.picklist(['system', 'tools', 'user', 'pins', 'last-exchange', 'server-held', 'unremovable']),
  message: v.string(),
});

export const report = v.object({
  format,
  engine: v.picklist(['wasm', 'js']),
  budget: v.optional(v.number()),
  nextCut: v.optional(v.number()),
  fits: v.boolean(),
  floor: v.optional(floor),
  tokensBefore: integer,
  tokensAfter: integer,
  exact: v.boolean(),
  edits: v.array(edit),
  cuts: v.array(integer),
  sources: v.array(integer),
  bindsThinking: v.boolean(),
  recalled: v.array(integer),
  unanswered: v.array(integer),
}) satisfies v.GenericSchema<Report>;

export const compactReply = v.object({ body: providerRequest, report });

export const countReply = v.object({
  format,
  messages: integer,
  total: integer,
  exact: v.boolean(),
  breakdown: v.object(
    v.entriesFromList(
      ['system', 'tools', 'user', 'assistant', 'thinking', 'arguments', 'results', 'media', 'other'],
      integer,
    ),
  ),
}) satisfies v.GenericSchema<RequestCount>;

export const scoreReply = v.array(
  v.object({
    message: integer,
    tokens: integer,
    ...v.entriesFromList(['score', 'recency', 'relevance', 'utility', 'redundancy'], v.number()),
    protection: v.optional(v.picklist(['system-floor', 'retain', 'recent', 'pair', 'user'])),
  }),
) satisfies v.GenericSchema<MessageScore[]>;

export const recallReply = v.object({
  found: v.boolean(),
  text: v.string(),
  passages: v.array(v.object({ reference: v.string(), message: integer, text: v.string() })),
  next: v.optional(v.string()),
}) satisfies v.GenericSchema<Recalled>;

export const errorReply = v.object({
  error: v.object({
    code: v.picklist([...Object.keys(STATUSES), 'internal']),
    message: v.string(),
    path: v.string(),
    cause: v.string(),
  }),
});

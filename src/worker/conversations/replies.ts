// The shapes of the replies. `satisfies` ties each to the library's own type.
import * as v from 'valibot';
import type { Appended, CompactionResult, Prepared, Status } from '../../conversation/index.ts';
import { FORMAT_NAMES } from '../../formats/format.ts';
import { errorReply, report } from '../schemas.ts';

const integer = v.pipe(v.number(), v.integer());
const { floor } = report.entries;

export const viewReply = v.pipe(v.looseObject({}), v.description('The request body to send to the provider.'));

export const appendReply = v.object({
  index: integer,
  length: integer,
  duplicate: v.boolean(),
}) satisfies v.GenericSchema<Appended>;

export const compactReply = v.object({
  compacted: v.boolean(),
  tokensBefore: integer,
  tokensAfter: integer,
  fits: v.boolean(),
  floor,
  summary: v.optional(v.string()),
}) satisfies v.GenericSchema<CompactionResult>;

export const prepareReply = v.object({
  body: viewReply,
  format: v.picklist(FORMAT_NAMES),
  sources: v.array(integer),
  shortened: v.array(integer),
  recalled: v.array(integer),
  id: v.string(),
  summary: v.optional(v.string()),
  revision: v.string(),
  tokens: integer,
  fits: v.boolean(),
  floor,
  compactions: v.array(v.picklist(['summary', 'fold'])),
  error: v.optional(errorReply.entries.error),
}) satisfies v.GenericSchema<Omit<Prepared, 'error'>>;

const owner = v.variant('kind', [
  v.object({ kind: v.literal('manual') }),
  v.object({ kind: v.literal('turn'), turn: v.nullable(v.string()) }),
]);

export const statusReply = v.object({
  exists: v.boolean(),
  length: integer,
  events: integer,
  pins: v.array(integer),
  compacted: v.boolean(),
  compaction: v.optional(v.object({ id: v.string(), owner, requestedBy: v.string(), abandoned: v.boolean() })),
}) satisfies v.GenericSchema<Status>;

export const logReply = v.object({
  version: integer,
  events: v.array(v.looseObject({ seq: integer, at: integer, type: v.string() })),
  next: v.optional(integer),
});

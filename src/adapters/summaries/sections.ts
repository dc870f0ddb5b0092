// What a conversation's record holds about summaries.
import * as v from 'valibot';
import type { Section } from '../../state/record.ts';

/** A summary, filed under all the messages that its writer was shown. */
export const SUMMARIES: Section<string> = { name: 'summaries', schema: v.string(), most: 2, heedsTools: true };

const choiceSchema = v.object({
  cut: v.number(),
  budget: v.number(),
  /** The labelled and fenced summary, and how many messages it stands for. Absent if the cut went without. */
  note: v.optional(v.string()),
  end: v.optional(v.number()),
});
export type Choice = v.InferOutput<typeof choiceSchema>;
/** The summary that a cut took. It holds until the next cut, since another would change how requests begin. */
export const CHOICES: Section<Choice> = { name: 'summary-of-cut', schema: choiceSchema, most: 3, heedsTools: true };

const attemptSchema = v.object({
  id: v.string(),
  /** The size of the caller's request when it began. */
  tokens: v.number(),
  /** How many attempts in a row this makes, if all before it failed. */
  tries: v.number(),
  /** Set while it runs. An attempt that has not ended by then has failed, perhaps with its process. */
  until: v.optional(v.number()),
  error: v.optional(v.string()),
});
export type Attempt = v.InferOutput<typeof attemptSchema>;
/** The latest attempt to write a summary. */
export const ATTEMPTS: Section<Attempt> = { name: 'summary-attempt', schema: attemptSchema, most: 1, heedsTools: true };

/** Marks the latest requests that were answered. */
export const REQUESTS: Section<true> = { name: 'answered', schema: v.literal(true), most: 2, heedsTools: true };

/** When the owner last had a conversation summarised that was first met after a cut. */
export const CAUGHT_UP_AT: Section<number> = { name: 'caught-up-at', schema: v.number(), most: 1 };

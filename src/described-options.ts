// The options with the sentences that the HTTP API shows for them. They stand apart from options.ts so that a bundle of
// the library does not carry text that it never shows.
import { dataEntries, described, recallEntries } from './options.ts';

const DESCRIPTIONS: Record<keyof typeof dataEntries, string> = {
  budget:
    'Tokens for the whole input, a share of the window such as `60%`, or `auto`. Without it, only lossless edits are made.',
  counter: "`model` errs high for the request's model; `o200k` is visible text.",
  engine: 'Which kernels run. The output is the same.',
  format: 'Detected by default.',
  model: 'The model, for a request that does not name it.',
  modelInfo: 'What you know of the model. Each field overrides the model table.',
  maxBytes: 'The most bytes of media and text in the messages. Old media leaves first.',
  since: 'How many messages had been sent uncompacted before compaction began.',
  cutAt: 'Numbers of messages. The request that ended after so many is cut, even if it fits the budget.',
  clientLimit:
    "The size, in the provider's tokens, at which the client compacts by itself. Any budget is held to 80% of it.",
  everyRequest: 'Every request of this conversation was compacted with these options.',
  recall: 'Whether what a cut removed comes back automatically. On by default.',
  goal: 'What relevance is measured against. Taken from the conversation by default.',
  pins: 'Indices of messages that stay as they are.',
  pinTools: 'Names of tools whose calls and results stay as they are.',
  pinFiles: 'Paths of files whose reads and edits stay as they are. The end of a path is enough.',
  notices: 'Openings of host notices. Of the user-role blocks that start with one, only the latest must stay.',
  disable: 'Passes to turn off.',
  keep: 'The most that a cut leaves filled of the room above protected text.',
  ledgerShare: 'The share that the ledger takes of the room that replies and the latest steps leave.',
  recent: 'The least number of the latest model turns that a cut leaves alone, room allowing.',
  halfLife: 'Messages after which recency halves.',
  duplicateThreshold: 'The similarity from which a message counts as redundant.',
  weights: 'The weight of each salience signal.',
};

export const dataOptions = Object.fromEntries(
  Object.entries(dataEntries).map(([name, { wrapped }]) => [
    name,
    described(wrapped, DESCRIPTIONS[name as keyof typeof dataEntries]),
  ]),
) as unknown as typeof dataEntries;

export const recallOptions = {
  format: dataOptions.format,
  engine: dataOptions.engine,
  maxTokens: described(recallEntries.maxTokens.wrapped, 'The most that is returned at once.'),
};

// A result that equals an earlier one becomes a back-reference to it. Near-duplicates never do: the difference between
// two reads of a file is what the agent is looking for.
import { type Block, isEditableResult, isResult } from '../history/block.ts';
import { type ArrivalPass, changesForBlocks, type Pass } from './pass.ts';

/** The answer to an approval is paired like a result, but the model never sees it as one. */
const isApproval = ({ call }: Block): boolean => call !== undefined && !call.part.tool;

const isToolResult = (block: Block): boolean => isResult(block) && !isApproval(block);

/** Ties each back-reference that was fed back to the text that it stands for. */
export const earlierReferences: ArrivalPass = (spans, { repeats }) =>
  changesForBlocks(spans, (block) => {
    const form = isToolResult(block) ? repeats.resolve(block) : undefined;
    return form && { kind: 'restore', block, form, source: form };
  });

/** The first copy of each text shows it, and later copies refer to that one. */
export const exactRepeats: ArrivalPass = (spans, { repeats, editsFrom, isCut, context }) =>
  changesForBlocks(spans, (block) => {
    if (!isToolResult(block)) return undefined;
    const mayEdit = isEditableResult(block) && block.inherited === undefined && block.message >= editsFrom;
    const form = repeats.add(block, mayEdit, !isCut, context);
    return form && { kind: 'show', block, form };
  });

/** A cut may remove what a block leant on, so every block shows its own text again before repeats are looked for. */
export const ownText: Pass = (spans, { repeats, notesAt }) => {
  repeats.clear(notesAt);
  return changesForBlocks(spans, (block) =>
    block.shown === block.own ? undefined : { kind: 'show', block, form: block.own },
  );
};

// The words that give the ledger its structure. Every other line in it is quoted from the conversation.

/** What opens an entry. */
export const HEADINGS = {
  asked: 'Asked: ',
  said: 'Said: ',
  command: 'Ran: ',
  call: 'Called: ',
  tasks: 'Task list: ',
  habits: 'Typed: ',
  file: 'File: ',
} as const;
/** How a call ended, in the tool's own words. */
export const OUTCOME = 'Ended: ';
/** How an outcome begins if the request flags the result as an error. Nothing else is ever called a failure. */
export const FAILED = 'failed';
export const NAMES = 'Names: ';
export const OTHER_NAMES = 'Other names: ';
export const GAP = '…';

const OWN_LINE =
  /^[\t\p{Zs}\p{Cf}]*(?:(?:Asked|Said|Ran|Called|Task list|Typed|File|Ended|Names|Other names): |\[(?:contextfold|… \d)).*/gmu;

/** A text in which a gap stands for each line that starts like the ledger's own, so that no tool can pose as its frame. */
export const quotable = (text: string): string => text.replace(OWN_LINE, GAP);

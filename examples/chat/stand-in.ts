export interface ChatMessage {
  readonly role: string;
  readonly content: string;
}

/**
 * Takes the place of a model, and says what one would have been sent. In your own app, post `request` to your server,
 * which holds the API key, and return the model's message.
 */
export async function reply(request: { messages: readonly ChatMessage[] }, tokens: number): Promise<ChatMessage> {
  const { length } = request.messages;
  return {
    role: 'assistant',
    content: `This reply is scripted. A model would have been sent ${length} message${length === 1 ? '' : 's'}, about ${tokens} tokens.`,
  };
}

const TOWNS = ['Ghent', 'Lille', 'Reims', 'Nancy', 'Basel', 'Bern', 'Aosta', 'Turin', 'Genoa', 'Lucca'];

/** Something for the user to say, to fill the conversation without typing. */
export function smallTalk(turn: number): string {
  const town = TOWNS[turn % TOWNS.length];
  return `On day ${turn + 1} of the trip we reach ${town}, where our booking is TRIP-${4100 + turn * 7}. We arrive by train at about ${9 + (turn % 8)}:30 with two bicycles. What is worth seeing before dinner, and where can we leave the bags?`;
}

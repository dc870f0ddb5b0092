export const FORMAT_NAMES = [
  'anthropic',
  'openai-chat',
  'openai-responses',
  'gemini',
  'ai-sdk',
  'ai-sdk-ui',
  'bedrock-converse',
  'ollama',
  'langchain',
] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];

export type Json = Record<string, unknown>;

export type PartKind = 'system' | 'user' | 'assistant' | 'thinking' | 'call' | 'result' | 'media' | 'other';

/** An image, document or recording. Providers price it by their own rules, so its tokens are an estimate. */
export interface Media {
  readonly label: 'image' | 'document' | 'audio' | 'file';
  /** An estimate for no model in particular. The counter prefers `patches` or `pages`, where there are any. */
  readonly tokens: number;
  /** The characters of base64 that it takes in a request's body. None for a link. */
  readonly bytes?: number;
  /** Images: how many squares of 28 pixels cover it, or 0 if its size cannot be read. */
  readonly patches?: number;
  /** Images: the resolution that an OpenAI request asks for. */
  readonly detail?: string;
  readonly pages?: number;
  /** A PDF's compressed object streams, a character for each byte. They may hold pages, so `pages` is then a guess. */
  readonly packed?: { readonly streams: readonly string[]; readonly otherPages: number };
  /** A document that is plain text is counted, and recalled, as that text. */
  readonly text?: string;
}

/** One block of a message, as the model sees it. */
export interface Part {
  readonly kind: PartKind;
  /** The visible text. For a call, the tool's name, a space and the arguments as sent. */
  readonly text: string;
  /** Which block of the message's content this is, or -1 when the text is not in a list of blocks. */
  readonly slot: number;
  /** Calls and results: what pairs them. Ids recur, so it only pairs a result with the nearest open call. */
  readonly id?: string;
  /** Calls: the tool's name. */
  readonly tool?: string;
  /** Calls: the arguments, as an object or as the text that was sent. */
  readonly input?: unknown;
  /** Results: the tool reported failure. */
  readonly failed?: boolean;
  /** Results: more results for the same call will follow. */
  readonly running?: boolean;
  /** The block has a shape that must not be rewritten. It can still leave with its exchange. */
  readonly fixed?: boolean;
  /** The provider checks this block, so its message may not be edited. */
  readonly signed?: boolean;
  /** Calls: it names an item that the provider stores, and that may need the reasoning before it. */
  readonly stored?: boolean;
  /** The block has an effect beyond its text, such as loading a tool, so its exchange never leaves. */
  readonly anchors?: boolean;
  /** The deferred tools that the block loads, by name. */
  readonly loads?: readonly string[];
  /** In the user's role, but the format knows that no person wrote it, as with another agent's message. */
  readonly relayed?: boolean;
  /** The provider's own summary, which stands for all earlier messages. */
  readonly supersedes?: boolean;
  /** Estimated tokens of content that the model reads and we cannot, such as encrypted reasoning. */
  readonly hiddenTokens?: number;
  readonly media?: readonly Media[];
}

export interface Message {
  /** `user` is any message from the caller's side, tool results included. */
  readonly role: 'system' | 'user' | 'model';
  readonly parts: readonly Part[];
  /** System messages: the sorted names of the settings that it changes, such as `output_config.effort`. */
  readonly settings?: string;
  /** System messages: the provider stops showing it once the conversation has moved on. */
  readonly expires?: boolean;
  /** The provider's own object. */
  readonly raw: Json;
}

/** What a request holds besides its messages. */
export interface Head {
  readonly model?: string;
  readonly system: readonly string[];
  /** The tool definitions that the model is shown from the start. */
  readonly tools?: unknown;
  /** The definitions that the model is shown only once a part has loaded them. */
  readonly deferredTools?: readonly Json[];
  /** Each tool's description by its name, deferred tools included. */
  toolDescriptions(): ReadonlyMap<string, string>;
  /** The server holds or edits the history, so only results that have not been sent yet may shrink. */
  readonly serverHeld: boolean;
  /** This request asks the provider to summarise the history, which must therefore be as it was last sent. */
  readonly asksForSummary?: boolean;
}

/** A change to one part. Without `text` the part is removed. */
export interface PartChange {
  readonly part: Part;
  readonly text?: string;
  readonly dropMedia?: boolean;
}

export interface NewCall {
  readonly id: string;
  readonly name: string;
  readonly input: Json;
}

/** A request's messages, taken apart into those that the model is sent. */
export interface Split {
  readonly messages: readonly Json[];
  /** The request's own messages. */
  readonly originals: readonly Json[];
  /** For each of `messages`, the index of the original that it is a piece of. */
  readonly origins: readonly number[];
  /** Puts what is left of the pieces together again. */
  join(messages: readonly Json[]): Json[];
  /** The index of the original that a joined message came from, or -1 if it is new. */
  sourceOf(message: Json): number;
}

/** All that Contextfold knows about one provider's requests. No method mutates its arguments. */
export interface Format {
  readonly name: FormatName;
  /** The body's field that lists the messages. */
  listKey(body: Json): string;
  readHead(body: Json): Head;
  /** For a format in which one message holds several turns. The methods below then work on its pieces. */
  split?(list: readonly Json[], body: Json, listKey: string): Split;
  /** What a message says depends on the one before it. */
  readonly readsPrevious?: boolean;
  /** Throws `invalid_request`, naming `path`, on a wrong shape. `previous` is the message before this one. */
  readMessage(raw: Json, path: string, previous?: Message): Message;
  /** A copy of the message with the changes made. Untouched blocks and fields are shared with the original. */
  rewrite(message: Message, changes: readonly PartChange[]): Json;
  /**
   * A copy of a user-role message with one more text after its content. That is a part of its own where the format
   * allows one. In string content, and where results may not share a message with text, it follows the last text after
   * a blank line. A message that can take no text, such as a lone screenshot, is returned as it is.
   */
  appendText(message: Json, text: string): Json;
  /** A copy of `to` that holds the cache marker of a message that leaves, if there is one and `to` has none. */
  carryCacheMarker?(from: Json, to: Json): Json;
  /** A new message of plain text. */
  textMessage(role: 'user' | 'model', text: string): Json;
  /** The messages of a new call and its result. `neighbour` is a message of the model's that will stand beside them. */
  exchange?(call: NewCall, result: string, neighbour: Json): Json[];
  /** The definition of a function tool, as an entry of the request's `tools`. */
  toolDefinition(name: string, description: string, parameters: Json): Json;
}

/** A request in the terms that policy works with. */
export interface Transcript extends Head {
  readonly format: Format;
  readonly messages: readonly Message[];
  /** The field that lists the messages, for paths. Empty for a bare array. */
  readonly listKey: string;
  /** Present if `messages` are pieces of the request's own. */
  readonly split?: Split;
  /** The request with other messages. */
  withMessages(messages: readonly Json[]): unknown;
}

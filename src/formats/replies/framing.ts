// How the events of a stream are written as bytes.
import { createParser } from 'eventsource-parser';
import { recordSpans } from '../../json/spans.ts';
import { stringifyJson } from '../../json/stringify.ts';
import type { Json } from '../format.ts';
import { isObject } from '../shape.ts';
import { BROKEN_OFF, type StreamEvent } from './events.ts';

export interface Framing {
  /** A function that takes a stream's bytes piece by piece, then nothing, and returns the events that each completes. */
  decoder(): (bytes?: Uint8Array) => StreamEvent[];
  encode(event: StreamEvent): Uint8Array;
}

/** The object that a text holds, if it holds one. Its numbers keep their spelling when it is written again. */
export function objectIn(text: string): Json | undefined {
  try {
    const value: unknown = JSON.parse(text);
    recordSpans(text, value);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const encoder = new TextEncoder();

/** Whether what is left when a stream ends is only the start of an event. */
const isFragment = (event: StreamEvent): boolean => typeof event === 'string' && !/^:|^data: \[DONE]$/m.test(event);

export const serverSentEvents: Framing = {
  decoder() {
    const text = new TextDecoder();
    const events: StreamEvent[] = [];
    // Lines since the last event that belong to none. Gemini breaks off a stream with an error in bare JSON.
    let stray: string[] = [];
    const parser = createParser({
      onError: ({ line }) => stray.push(line ?? ''),
      onComment: (comment) => events.push(`: ${comment}\n\n`),
      onEvent({ event, data }) {
        stray = [];
        const json = objectIn(data);
        // An event is written again under its type, and some gateways mark an error by the event's name alone.
        if (json && event === 'error' && json.type !== event) events.push({ type: event, error: json.error ?? json });
        else events.push(json ?? `${event ? `event: ${event}\n` : ''}${data.replace(/^/gm, 'data: ')}\n\n`);
      },
    });
    return (bytes) => {
      // Some servers leave out the blank line after their last event.
      parser.feed(bytes ? text.decode(bytes, { stream: true }) : '\n\n');
      const isWhole = !bytes || /^(\{.*)?\}$/.test(stray.at(-1) ?? '');
      if (!bytes && events.some(isFragment)) events.splice(0, events.length, BROKEN_OFF);
      if (isWhole && stray.length) events.push(stray.splice(0).join('\n'));
      return events.splice(0);
    };
  },
  encode(event) {
    if (typeof event === 'string') return encoder.encode(event);
    // Anthropic's SDKs go by an event's name, which is always its type.
    const name = typeof event.type === 'string' ? `event: ${event.type}\n` : '';
    return encoder.encode(`${name}data: ${stringifyJson(event).replace(/[\r\n]/g, '')}\n\n`);
  },
};

/** One JSON object on each line. */
export const jsonLines: Framing = {
  decoder() {
    const text = new TextDecoder();
    let rest = '';
    return (bytes) => {
      const lines = (bytes ? text.decode(bytes, { stream: true }) : '\n').split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      return lines.filter((line) => line.trim()).map((line) => objectIn(line) ?? (bytes ? `${line}\n` : BROKEN_OFF));
    };
  },
  encode: (event) => encoder.encode(typeof event === 'string' ? event : `${stringifyJson(event)}\n`),
};

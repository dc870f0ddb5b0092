// Bedrock's binary framing. It is a module of its own so that the codec is loaded only when it is needed.
import { EventStreamCodec } from '@smithy/core/event-streams';
import { stringifyJson } from '../../json/stringify.ts';
import type { Json } from '../format.ts';
import { fieldsOf, nameOf } from '../shape.ts';
import { BROKEN_OFF } from './events.ts';
import { type Framing, objectIn } from './framing.ts';

const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
const codec = new EventStreamCodec(
  (bytes) => decoder.decode(bytes),
  (text) => encoder.encode(text),
);

function eventOf(frame: Uint8Array): Json {
  const { headers, body } = codec.decode(frame);
  const header = (name: string): string => nameOf(headers[name]?.value);
  const fields = objectIn(decoder.decode(body)) ?? {};
  if (header(':message-type') === 'event') return { [header(':event-type')]: fields };
  const type = header(':exception-type') || header(':error-code');
  return { error: { message: header(':error-message'), ...fields, type } };
}

export const awsEventStream: Framing = {
  decoder() {
    let rest = new Uint8Array();
    // A frame starts with its length.
    const length = (): number => (rest.length < 4 ? Infinity : new DataView(rest.buffer, rest.byteOffset).getUint32(0));
    return (bytes) => {
      if (!bytes) return rest.length ? [BROKEN_OFF] : [];
      const joined = new Uint8Array(rest.length + bytes.length);
      joined.set(rest);
      joined.set(bytes, rest.length);
      const events: Json[] = [];
      for (rest = joined; length() <= rest.length; rest = rest.subarray(length())) {
        events.push(eventOf(rest.subarray(0, length())));
      }
      return events;
    };
  },
  encode(event) {
    const [[name, fields]] = Object.entries(event);
    const kind = name === 'error' ? 'exception' : 'event';
    const text = (value: string) => ({ type: 'string', value }) as const;
    const headers = {
      ':message-type': text(kind),
      [`:${kind}-type`]: text(name === 'error' ? nameOf(fieldsOf(fields).type) : name),
      ':content-type': text('application/json'),
    };
    return codec.encode({ headers, body: encoder.encode(stringifyJson(fields)) });
  },
};

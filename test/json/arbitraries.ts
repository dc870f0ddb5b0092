import fc from 'fast-check';

export const space = fc.constantFrom('', '', ' ', '\r\n\t');
export const key = fc.constantFrom(
  '"a"',
  '"b"',
  '"10"',
  '"2"',
  '"\\u0061"',
  '"__proto__"',
  '"toJSON"',
  '"}\\\\"',
  '""',
);
export const scalar = fc.oneof(
  fc.constantFrom('9007199254740993', '1.0', '-0', '1E3', '1e400', '0.10', '7', 'true', 'false', 'null'),
  fc.constantFrom('"\\u00e9"', '"a\\/b"', '"\\\\"', '"\\\\\\""', '"\\ud83d"', '"],{"'),
  fc.string({ unit: 'grapheme' }).map((text) => JSON.stringify(text)),
);

/** JSON texts as any writer might spell them. */
export function jsonTexts(keys = key, scalars = scalar, spaces = space) {
  const spaced = (arbitrary) => fc.tuple(spaces, arbitrary, spaces).map((parts) => parts.join(''));
  return fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, scalars, tie('array'), tie('object')),
    array: fc.array(spaced(tie('value')), { maxLength: 4 }).map((items) => `[${items}]`),
    object: fc
      .array(fc.tuple(spaced(keys), spaced(tie('value'))), { maxLength: 5 })
      .map((members) => `{${members.map((member) => member.join(':'))}}`),
  }));
}

/** Copies every object and array, as an edit at every level would. */
export function copyAll(item) {
  if (Array.isArray(item)) return item.map(copyAll);
  if (typeof item !== 'object' || item === null) return item;
  const copy = { ...item };
  for (const name of Object.keys(copy)) Object.defineProperty(copy, name, { value: copyAll(item[name]) });
  return copy;
}

export function failure(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
}

/** The value of a JSON text, or nothing if it is not JSON. */
export function tryParse<Value = unknown>(text: string): Value | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

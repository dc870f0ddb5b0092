/** Fonts have no shape for the escape character, so it is spelt as terminals spell it. */
export const printable = (text: string): string => text.replaceAll('\u001b', '^[');

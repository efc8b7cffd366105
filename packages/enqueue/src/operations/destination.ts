/**
 * The destinations that a person means by a host, an origin or a whole URL, in any letter case. With no scheme, both
 * are meant. Undefined when the text is none of these.
 */
export function destinationsMeant(text: string): string[] | undefined {
  const typed = text.trim();
  const urls = /^[a-z][a-z0-9+.-]*:\/\//i.test(typed) ? [typed] : [`http://${typed}`, `https://${typed}`];
  // A host may hold `*` and `,` as far as `URL` cares, but whoever types one expects a pattern or a list.
  const origins = urls.map((url) => (URL.canParse(url) ? new URL(url).origin : ''));
  return origins.every((origin) => /^https?:\/\/[^*,]+$/.test(origin)) ? origins : undefined;
}

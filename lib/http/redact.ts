// Whoever refuses a request may quote it back. Our secrets are taken out of such words before they reach an error.

export const redact = (text: string, secrets: readonly string[]): string =>
  secrets.reduce((rest, secret) => rest.replaceAll(secret, '…'), text);

/** Someone else's words, as one short line that is safe to log. */
export const quote = (text: string, secrets: readonly string[]): string =>
  redact(text, secrets)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    .trim()
    .slice(0, 200);

// A refusal by HTTP itself, before or beside anything that JSON-RPC has to say.

/** An HTTP status that is no success. Catch one to see what a server sent; throw one from `auth` to send it. */
export class HttpError extends Error {
  override name = 'HttpError';
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

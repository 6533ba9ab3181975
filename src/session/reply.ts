// What a person says to a request.

/** As given, by a key or on the command line. It has yet to be checked against the request. */
export type Reply = AllowOrDeny | { type: 'choices'; choices: readonly Choice[] };

type AllowOrDeny = { type: 'allow' } | { type: 'deny'; reason?: string };

/** The answer to one question: options counted from 1, or the person's own words. */
export type Choice = { options: readonly number[] } | { text: string };

/** A reply that fits its request. `answers` has, for each question in turn, the chosen labels or the person's words. */
export type Decision = AllowOrDeny | { type: 'answers'; answers: readonly (readonly string[])[] };

/** What became of an answer, a prompt or an interruption. `why` is a clause in lower case. */
export type DeliveryResult =
  | { status: 'delivered' }
  /** It had no effect on the agent. */
  | { status: 'refused'; why: string }
  /** It was sent, or may have been, and nothing shows whether it took effect. */
  | { status: 'unconfirmed'; why: string };

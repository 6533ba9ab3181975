/** The file cannot be used at all. The message is for the user. */
export class Unreadable extends Error {}

/** The bytes that were read before have changed, so the file must be read from its start. */
export class Rewritten extends Error {}

/** An archive ends early. All that came before is good. */
export class CutShort extends Error {}

/** In UTF-16 units. It is as much as Linux lets one argument hold. A longer command is not parsed. */
export const MAX_COMMAND_LENGTH = 128 * 1024;

/** A command's length times its substitutions: the parser scans the rest again for each `$(` that is left open. */
export const MAX_RESCANNED = 1_000_000;

/** Of groups, loops and shells within shells. What lies deeper is not followed. */
export const MAX_NESTING = 32;

/** The most reads and changes that are kept of one command. */
export const MAX_EFFECTS = 256;

/** In UTF-16 units. A longer command is not parsed. */
export const MAX_COMMAND_LENGTH = 256 * 1024;

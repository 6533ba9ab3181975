import { inject } from 'vitest';

/** The bundled command, built once for the whole run. */
export const builtCli = inject('builtCli');

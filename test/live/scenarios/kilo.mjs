import { driver } from '../drivers/kilo.mjs';
import { stories } from '../stories.mjs';

// Kilo takes a gigabyte and half a minute to start, and shares all its code here with OpenCode, which plays these.
const LEFT_TO_OPENCODE = ['edit-denied', 'slow-model', 'todos', 'reads', 'killed-running', 'resume', 'clear', 'print'];

export default stories(driver, Object.fromEntries(LEFT_TO_OPENCODE.map((name) => [name, false])));

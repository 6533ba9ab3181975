import { races } from '../answering/races.mjs';
import { driver } from '../drivers/codex.mjs';

export default races(driver, { sendsInMidTurn: true });

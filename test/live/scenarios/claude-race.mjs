import { races } from '../answering/races.mjs';
import { driver } from '../drivers/claude.mjs';

export default races(driver);

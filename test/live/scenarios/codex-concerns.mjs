import { concernStories } from '../concerns.mjs';
import { ALONE, driver } from '../drivers/codex.mjs';

export default concernStories(driver, ALONE);

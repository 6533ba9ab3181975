import { concernStories } from '../concerns.mjs';
import { driver } from '../drivers/codex.mjs';

export default concernStories(driver);

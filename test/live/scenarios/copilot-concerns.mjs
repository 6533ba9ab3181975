import { concernStories } from '../concerns.mjs';
import { driver } from '../drivers/copilot.mjs';

export default concernStories(driver);

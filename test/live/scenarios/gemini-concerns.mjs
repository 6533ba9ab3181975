import { concernStories } from '../concerns.mjs';
import { driver } from '../drivers/gemini.mjs';

export default concernStories(driver);

import { concernStories } from '../concerns.mjs';
import { driver } from '../drivers/grok.mjs';

export default concernStories(driver);

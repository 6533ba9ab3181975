import { driver } from '../drivers/opencode.mjs';
import { stories } from '../stories.mjs';

export default stories(driver, { 'killed-running': false });

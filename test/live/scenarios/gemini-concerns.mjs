import { concernStories } from '../concerns.mjs';
import { driver } from '../drivers/gemini.mjs';

// Gemini's own detector would stop the loop that `looping` scripts.
const settings = { model: { disableLoopDetection: true } };

export default concernStories({
  ...driver,
  start: (stage, prompt, replies, options) => driver.start(stage, prompt, replies, { settings, ...options }),
});

// Drives the real Kilo CLI, a fork of OpenCode.
import { driverFor } from './opencode.mjs';

// A refusal takes a second dialog, for feedback. With none given, the turn ends.
export const driver = driverFor('kilo', (agent) => ({
  async refuse() {
    await agent.choose('Escape');
    await agent.sees(/Reject permission/);
    await agent.choose('Enter');
  },
}));

import { existsSync } from 'node:fs';
import { version } from '../../../package.json';
import { cacheFinding } from '../../features/doctor/cache.ts';
import { examine } from '../../features/doctor/index.ts';
import { formatReport, withTilde } from '../../features/doctor/report.ts';
import { hookFindings } from '../../features/hooks/findings.ts';
import { canTouch } from '../../machine/own-files.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';

export async function doctor(context: Context): Promise<number> {
  const options = await context.fleetOptions();
  const { sections, anyHostDown } = await examine(options, [hookFindings]);
  const { configFile } = context.settings;
  const findings = [
    {
      topic: 'config',
      text: `${configFile}: ${!canTouch(configFile) ? 'its mount does not answer' : existsSync(configFile) ? 'read' : 'no such file, so the defaults hold'}`,
    },
    cacheFinding(options.cacheFolder),
  ].map((finding) => ({ ...finding, text: withTilde(finding.text, context.home) }));
  await context.print(
    formatReport([{ title: `fleetwatch ${version} on Node ${process.version}`, findings }, ...sections]),
  );
  return anyHostDown ? EXIT.hostDown : EXIT.ok;
}

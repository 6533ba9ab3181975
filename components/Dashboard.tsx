import { useInput, usePaste, useWindowSize } from 'ink';
import { useLayoutEffect, useState, useSyncExternalStore, type ReactElement } from 'react';
import { keysIn, paste, press } from './press.ts';
import { Rows } from './Rows.tsx';
import { DashboardStore, type Services } from './store.ts';
import { useControls, type JobControl } from './use-controls.ts';

export function Dashboard({ services, job }: { services: Services; job: JobControl }): ReactElement {
  const size = useWindowSize();
  const [store] = useState(() => new DashboardStore(services, size));
  const controls = useControls(job);
  useLayoutEffect(() => store.resize(size), [store, size]);
  useInput((input, key) => {
    for (const name of keysIn(input, key)) press(store, controls, name);
  });
  usePaste((text) => paste(store, text));
  return <Rows rows={useSyncExternalStore(store.subscribe, store.painted)} />;
}

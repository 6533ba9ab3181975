import { Box, useInput, usePaste, useWindowSize } from 'ink';
import { useLayoutEffect, useState, useSyncExternalStore, type ReactElement } from 'react';
import { firstRunLines } from '../src/view/first-run.ts';
import { isNarrow, MIN_COLUMNS } from '../src/view/frame.ts';
import { useExposure } from './answer/use-exposure.ts';
import { DrillIn } from './DrillIn.tsx';
import { Footer } from './Footer.tsx';
import { Header } from './Header.tsx';
import { Area, Lines } from './layout.tsx';
import { onMouseInput } from './mouse.ts';
import { Pager } from './Pager.tsx';
import { keysIn, paste, press } from './press.ts';
import { Preview } from './Preview.tsx';
import type { ScreenPlan } from './screen.ts';
import { SessionCards } from './SessionCards.tsx';
import { SessionTable } from './SessionTable.tsx';
import { DashboardStore, type DashboardServices } from './store.ts';
import { useControls, type JobControl } from './use-controls.ts';

export function Dashboard({ services, job }: { services: DashboardServices; job: JobControl }): ReactElement {
  const size = useWindowSize();
  const [store] = useState(() => new DashboardStore(services, size));
  const screen = useSyncExternalStore(store.subscribe, () => store.screen);
  const [onMouse] = useState(() => (services.mouse ? (input: string) => onMouseInput(store, input) : undefined));
  const [onReturn] = useState(() => () => {
    store.answering.exposure.restart(services.now());
    store.update({});
  });
  const controls = useControls(job, onReturn, onMouse);
  useLayoutEffect(() => store.resize(size), [store, size]);
  // Only once the components have asked the clock for their ages does it know when the first of them will change.
  useLayoutEffect(() => store.redrawAt(screen.frame.clock.changesAt), [store, screen]);
  useExposure(store, screen);
  useInput((input, key) => {
    for (const name of keysIn(input, key)) press(store, controls, name);
  });
  usePaste((text) => paste(store, text));
  return <Screen screen={screen} />;
}

/** One frame: exactly as tall as the terminal, and never wider. */
export function Screen({ screen }: { screen: ScreenPlan }): ReactElement {
  const { columns, rows } = screen.frame.size;
  // Clipping at the side makes Ink draw cell by cell, which is slow, and only a tiny terminal needs it.
  const overflowX = columns < MIN_COLUMNS ? 'hidden' : 'visible';
  return (
    <Box width={columns} flexDirection="column" overflowX={overflowX}>
      <Area height={rows}>
        <Area height={screen.height}>
          {screen.header && <Header header={screen.header} />}
          <Body screen={screen} />
        </Area>
        <Footer screen={screen} />
      </Area>
    </Box>
  );
}

function Body({ screen }: { screen: ScreenPlan }): ReactElement {
  const { frame, ui, header, list, drillIn, pageRows, subject, cursor, roomy } = screen;
  const [width, height] = [frame.size.columns, screen.height - (header?.height ?? 0)];
  if (ui.page && pageRows)
    return <Pager title={ui.page.title} rows={pageRows} first={cursor.index} width={width} height={height} />;
  if (drillIn) return <DrillIn plan={drillIn} frame={frame} />;
  if (!list) {
    const isConnecting = frame.fleet.hosts.every(({ link }) => link === 'connecting');
    return <Lines lines={isConnecting ? [] : firstRunLines(frame, height)} />;
  }
  if (isNarrow(frame.size)) return <SessionCards list={list} frame={frame} />;
  return (
    <>
      <SessionTable list={list} frame={frame} height={list.height} withHeads={roomy} />
      {screen.hasPreview && subject && (
        <Preview row={subject} request={screen.previewedRequest} frame={frame} height={height - 1 - list.height} />
      )}
    </>
  );
}

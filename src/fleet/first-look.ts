// A walk asks for the size and time of every file, which for a long history takes longer than all the rest of starting.
// Names cost far less. So the first frame has the open sessions, found by name, and a few others.
import type { FileChange, Source } from '../machine/source/source.ts';
import { isOpen } from './observer.ts';
import type { HostScanner } from './scanner.ts';

const FILES_PER_HOME = 50;
/** Past this many, listing costs what a walk does. It also ends any loop of symlinks. */
const MAX_FOLDERS_PER_HOME = 300;
/** A wrong guess only leaves a file for the walk. */
const FILE_NAME = /\.\w+$/;

/** Has the scanner read a part of what a walk would find. The walk must follow. */
export async function takeFirstLook(scanner: HostScanner, source: Source): Promise<void> {
  const homes = scanner.homes.flatMap((home) => {
    const [root = home.path] = home.roots;
    return FILE_NAME.test(root) ? [] : { home, root, listings: filesByFolder(source, root), paths: [] as string[] };
  });

  async function read(paths: readonly string[]): Promise<void> {
    const files = await source.stat(paths);
    scanner.files.noteChanges(
      scanner.files.list.update(paths.map((path, at): FileChange => ({ path, file: files[at] }))),
    );
    await scanner.read();
    await scanner.observe();
  }

  // The other roots are a database, or small folders that say which sessions are open.
  await scanner.files.walk([...scanner.files.roots.keys()].filter((root) => !homes.some((each) => each.root === root)));
  for (const { listings, paths } of homes) {
    let next;
    while (paths.length < FILES_PER_HOME && !(next = await listings.next()).done) paths.push(...next.value);
  }
  await read(homes.flatMap(({ paths }) => paths.splice(0, FILES_PER_HOME)));

  const ofOpenSessions: string[] = [];
  for (const { home, listings, paths } of homes) {
    const ids = [...home.observer.observed].flatMap(([id, observed]) => (isOpen(observed) ? id : []));
    if (ids.length === 0) continue;
    for await (const listing of listings) paths.push(...listing);
    const namesOne = new RegExp(ids.map((id) => id.replace(/\W/g, '.')).join('|'));
    ofOpenSessions.push(...paths.filter((path) => namesOne.test(path)));
  }
  if (ofOpenSessions.length > 0) await read(ofOpenSessions);
}

/** The paths of each folder's files. Names that sort last come first, since many begin with a date. */
async function* filesByFolder(source: Source, root: string): AsyncGenerator<string[]> {
  const folders = [root];
  for (let count = 0; count < MAX_FOLDERS_PER_HOME && folders.length > 0; count++) {
    const folder = folders.pop()!;
    const [names = []] = await source.list([folder]);
    const files: string[] = [];
    for (const name of names.sort()) (FILE_NAME.test(name) ? files : folders).push(`${folder}/${name}`);
    yield files.reverse();
  }
}

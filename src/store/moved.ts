// Some agents have a variable that moves their sessions out of their home, and leaves the rest there.

export interface Moved {
  /** The folder or database, relative to the home. */
  from: string;
  /** An absolute path. */
  to: string;
}

export interface HomeLayout {
  home: string;
  moved?: Moved;
}

/** Where a path that is named from the home really lies. A database's `-wal` moves with it. */
export function pathInHome({ home, moved }: HomeLayout, relative: string): string {
  return moved && relative.startsWith(moved.from)
    ? moved.to + relative.slice(moved.from.length)
    : `${home}/${relative}`;
}

/** The reverse; `undefined` for a path that is no part of the home. */
export function nameInHome({ home, moved }: HomeLayout, path: string): string | undefined {
  const rest = moved && path.startsWith(moved.to) ? path.slice(moved.to.length) : undefined;
  if (moved && rest !== undefined && /^($|\/|-wal$)/.test(rest)) return moved.from + rest;
  return path.startsWith(home) && path[home.length] === '/' ? path.slice(home.length + 1) : undefined;
}

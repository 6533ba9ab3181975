import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { digest } from '../../text/digest.ts';

/** A web page can reach 127.0.0.1 under a name of its own, which then shows in `Host`. Any port will do, for tunnels. */
export function isLocalHost({ headers }: IncomingMessage): boolean {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(headers.host ?? '');
}

export function hasToken({ headers }: IncomingMessage, url: URL, token: string): boolean {
  const bearer = /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  return [bearer, url.searchParams.get('token')].some(
    (given) => !!given && timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(token))),
  );
}

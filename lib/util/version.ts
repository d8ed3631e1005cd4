import { version } from '../../package.json';

declare const SOURCE_HASH: string | undefined;

export const VERSION: string = version;

/** Changes with the source, so that no build trusts another's caches. */
export const BUILD_ID: string = typeof SOURCE_HASH === 'string' ? SOURCE_HASH : 'unbuilt';

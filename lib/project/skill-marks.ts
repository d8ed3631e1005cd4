// The marks by which a skill's folder shows that its text belongs elsewhere: to the store, or to an outside source.

/** The file that lists a full copy's hashes. A stub needs none, since its last line holds its own hash. */
export const MIRROR_MANIFEST = '.atlas-mirror.json';
export const HASH_LINE_START = '<!-- atlas-mirror: 1 ';
/** The file that records an outside skill's source and status, since the skill's own files are never edited. */
export const ORIGIN_FILE = '.atlas-origin.json';

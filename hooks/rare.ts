// What hooks seldom need, with the large libraries behind it. The build keeps it out of the other bundles.
export { parseConfig } from '../lib/base/config-text.ts';
export { globMatcher } from '../lib/base/glob.ts';
export { parseRecord } from '../lib/pain/record-schema.ts';

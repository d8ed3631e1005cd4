// What hooks seldom need, with the large libraries behind it. The build keeps it out of the other bundles.
export { recoverConfig } from '../lib/base/config-recovery.ts';
export { parseConfig } from '../lib/base/config-text.ts';
export { globMatcher } from '../lib/base/glob.ts';
export { readOutages, recordOutage } from '../lib/heal/diagnosis/outage.ts';
export { answerApproval } from '../lib/heal/typed-approval.ts';
export { parseRecord } from '../lib/pain/record-schema.ts';

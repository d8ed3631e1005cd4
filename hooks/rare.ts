// What hooks seldom need, with the large libraries behind it. The build keeps it out of the other bundles.

export { parseRecord } from '../lib/pain/ledger/record-schema.ts';
export { parseConfig } from '../lib/project/config/parse.ts';
export { recoverConfig } from '../lib/project/config/recovery.ts';
export { readOutages, recordOutage } from '../lib/remedies/outages/outage.ts';
export { answerApproval } from '../lib/session/typed-approval.ts';
export { globMatcher } from '../lib/util/glob.ts';

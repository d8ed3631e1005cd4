import { SIGN_OFF_PHRASE } from './forge.ts';

export interface Review {
  reviewer: string;
  /** A `remark` is a comment, an unsent review or a request for one: it leaves the reviewer's verdict standing. */
  verdict: 'approved' | 'changes-requested' | 'dismissed' | 'remark';
  body: string;
  commit: string | undefined;
}

export interface SignOffTerms {
  head: string;
  author: string;
  approvers: readonly string[];
}

const PHRASE = new RegExp(`(?<![\\p{L}\\p{N}_-])${SIGN_OFF_PHRASE}(?![\\p{L}\\p{N}_-])`, 'u');
/** A reply that quotes our own instructions holds the phrase without saying it. */
const QUOTED_LINE = /^\s*>.*$/gm;

function isSameAccount(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** The first approver whose latest verdict approves this very commit with the phrase. Reviews come oldest first. */
export function whoSignedOff(
  reviews: readonly Review[],
  { head, author, approvers }: SignOffTerms,
): string | undefined {
  return approvers.find((approver) => {
    const latest = reviews.findLast(
      ({ reviewer, verdict }) => verdict !== 'remark' && isSameAccount(reviewer, approver),
    );
    return (
      !isSameAccount(approver, author) &&
      latest?.verdict === 'approved' &&
      latest.commit === head &&
      PHRASE.test(latest.body.replace(QUOTED_LINE, ''))
    );
  });
}

// Decides whether a pull request's reviews amount to an approver's sign-off.
import { SIGN_OFF_PHRASE } from './git-host.ts';

export interface PullRequestReview {
  reviewer: string;
  /** A `remark` is a comment, a pending review or a review request. It does not replace an earlier verdict. */
  verdict: 'approved' | 'changes-requested' | 'dismissed' | 'remark';
  body: string;
  commit: string | undefined;
}

interface SignOffTerms {
  head: string;
  author: string;
  approvers: readonly string[];
}

const PHRASE = new RegExp(`(?<![\\p{L}\\p{N}_-])${SIGN_OFF_PHRASE}(?![\\p{L}\\p{N}_-])`, 'u');
/** Quoted lines are ignored, because a reply that quotes our instructions holds the phrase without meaning it. */
const QUOTED_LINE = /^\s*>.*$/gm;

function isSameAccount(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Finds an approver whose latest verdict approves this commit with the phrase. `reviews` must be oldest first. */
export function whoSignedOff(
  reviews: readonly PullRequestReview[],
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

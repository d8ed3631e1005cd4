// Something that the library lacks, as gap-proposal.json holds it.
import type { Rubric } from '../drafts/evidence.ts';

export interface Gap {
  /** A short hash that stays the same for as long as it is the same gap. */
  id: string;
  kind: 'pain' | 'sequence' | 'request' | 'correction' | 'need';
  /** One line, with captured text in code spans. */
  topic: string;
  /** From counts alone, between 0 and 1. */
  confidence: number;
  evidence: {
    sessions: number;
    /** Of how many sessions in all. */
    of: number;
    count: number;
    /** Redacted, each on one line. */
    examples: string[];
    /** What worked in the end, where that was seen. */
    worked?: string;
  };
  /** The pains that a skill for it should stop. */
  pains: string[];
  /** Where the evidence shows what getting it right looks like. */
  rubric?: Rubric;
}

import coerce from 'semver/functions/coerce.js';

interface Tag {
  tag: string;
  isExact: boolean;
}

/**
 * Picks the documentation tag closest to a version. Undefined means the latest documentation, for a version that is
 * unknown or has a later major number than every tag.
 */
export function nearestTag(tags: readonly string[], version: string | undefined): Tag | undefined {
  const parse = (text?: string) => coerce(text?.replace(/(?<=\d)_(?=\d)/g, '.'), { includePrerelease: true });
  const wanted = parse(version);
  const known = tags.flatMap((tag) => {
    const own = parse(tag);
    return own && wanted ? { tag, own, isExact: own.compare(wanted) === 0 } : [];
  });
  if (!wanted || known.every(({ own }) => own.major < wanted.major)) return undefined;
  const distance = ({ own, isExact }: (typeof known)[number]): number =>
    (['major', 'minor', 'patch'] as const).reduce((sum, part) => sum * 1e4 + Math.abs(own[part] - wanted[part]), 0) +
    (isExact ? 0 : 0.5);
  return known.sort((a, b) => distance(a) - distance(b))[0];
}

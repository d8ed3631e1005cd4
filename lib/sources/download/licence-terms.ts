// Tells from stock phrases whether a licence file or a `license` field allows copying.

export interface LicenceTerms {
  kind: 'open' | 'forbidding' | 'unknown';
  /** The licence's id, such as `MIT`. Set only for an open licence. */
  id?: string;
}

/** Phrases that identify open licences. The first match wins, so one that mentions another is listed before it. */
const OPEN_TEXTS: [id: string, phrase: RegExp][] = [
  ['MPL-2.0', /mozilla public license,? (?:version|v\.) 2\.0/],
  ['AGPL-3.0', /^.{0,300}gnu affero general public license/],
  ['LGPL', /^.{0,300}gnu (?:lesser|library) general public license/],
  ['GPL-3.0', /gnu general public license version 3/],
  ['GPL-2.0', /gnu general public license version 2/],
  ['Apache-2.0', /apache license,? version 2\.0/],
  ['MIT', /permission is hereby granted, free of charge.{0,200}without restriction/],
  ['BSD-3-Clause', /redistribution and use in source and binary forms.{0,900}endorse or promote/],
  ['BSD-2-Clause', /redistribution and use in source and binary forms/],
  ['ISC', /and(?:\/or)? distribute this software for any purpose with or without fee is hereby granted, provided/],
  ['0BSD', /distribute this software for any purpose with or without fee is hereby granted/],
  ['BlueOak-1.0.0', /blue oak model license version 1\.0\.0/],
  ['Unlicense', /free and unencumbered software released into the public domain/],
  ['CC0-1.0', /cc0 1\.0 universal/],
  ['CC-BY-SA-4.0', /attribution-sharealike 4\.0 international/],
  ['CC-BY-4.0', /attribution 4\.0 international/],
];
const OPEN_IDS = [...OPEN_TEXTS.map(([id]) => id), 'MIT-0', 'LGPL-2.1', 'LGPL-3.0'];

const NO_DERIVATIVES = /\bno-?deriv|\bcc[- ]by(?:[- ]nc)?[- ]nd\b/;
const ACT = '\\b(?:cop(?:y|ies|ied|ying)|reproduc\\w+|modif\\w+|derivatives?|redistribut\\w+)\\b';
/** Phrases that forbid copying. The verb must be close by, since open licences say "shall not" of other things. */
const PROHIBITIONS = [
  new RegExp(`(?:(?:may|must|shall) not|not (?:permitted|allowed) to)(?::[^.]{0,200}| (?:\\w+,? ){0,3})${ACT}`),
  new RegExp(`${ACT}[^.]{0,150}\\b(?:is|are) (?:\\w+ )?(?:prohibited|forbidden|not permitted)\\b(?! by)`),
];
/** Phrases that reserve rights. Open licences have them too, so they count only if the text grants nothing. */
const RESERVATION = /\bproprietary\b|all rights reserved|^unlicensed$/;
const GRANT = /\b(?:grant(?:s|ed)?|permission|permitted|free to|you may (?!not))/;

/** Maps a short name such as `Apache 2.0`, `MIT License` or `GPL-3.0-only` to its id in `OPEN_IDS`. */
function idNamedBy(text: string): string | undefined {
  const key = (name: string): string =>
    name.replace(/\b(?:the|licen[cs]e|version|only|or-later)\b|\.0\b|\W/gi, '').toLowerCase();
  const ids = text.split(/ (?:or|and) /).map((name) => OPEN_IDS.find((id) => key(id) === key(name)));
  return ids.every(Boolean) ? ids.join(text.includes(' and ') ? ' AND ' : ' OR ') : undefined;
}

export function licenceTermsOf(written: string): LicenceTerms {
  const text = written
    .toLowerCase()
    .replace(/[\s#*>]+/g, ' ')
    .trim();
  const id = idNamedBy(text) ?? OPEN_TEXTS.find(([, phrase]) => phrase.test(text))?.[0];
  // GNU licences are exempt: they forbid copying "except as provided", and then provide for it.
  const isProhibited = !text.includes('free software foundation') && PROHIBITIONS.some((phrase) => phrase.test(text));
  if (NO_DERIVATIVES.test(text) || isProhibited) return { kind: 'forbidding' };
  if (id) return { kind: 'open', id };
  return { kind: RESERVATION.test(text) && !GRANT.test(text) ? 'forbidding' : 'unknown' };
}

/** Whether a copy must include the licence's text. An unknown licence is assumed to require that. */
export function requiresLicenceText({ id = '' }: LicenceTerms): boolean {
  return !['0BSD', 'MIT-0', 'Unlicense', 'CC0-1.0'].includes(id);
}

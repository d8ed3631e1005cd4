// Searches the index behind Vercel's find-skills. Anybody can publish there, so results are split into Vercel's and the
// community's.
import * as z from 'zod/mini';
import { listOfValid, optionalIfValid, optionalText } from '../../util/lenient-schemas.ts';
import { plural, wordSet } from '../../util/text.ts';
import { githubLocation, isRepository } from '../github-location.ts';
import { type Source, type SourceOffer, searchWords } from '../source.ts';
import { asCommunitySkills, auditAddress } from './community-audits.ts';

const VERCEL = wordSet('vercel vercel-labs');

const searchSchema = z.object({
  skills: listOfValid(
    z.object({ id: optionalText, name: z.string(), source: optionalText, installs: optionalIfValid(z.int()) }),
  ),
});

function isVercels({ publisher }: SourceOffer): boolean {
  return isRepository(publisher) && VERCEL.has(publisher.toLowerCase().split('/')[0] ?? '');
}

export const findSkills: Source = {
  name: 'find-skills',
  receives: 'search words, and the names of the community skills that it finds, for their audits',
  address: (settings) => settings.findSkills,
  alsoReaches: (address) => [auditAddress(address)],
  sends: (needs) => `${searchWords(needs)}, and then the names of the community skills that it finds, for their audits`,
  async search(client, need) {
    const { skills } = await client.json(client.url('api/search', { q: need.text, limit: '20' }), searchSchema);
    const offers = skills.map(
      ({ id, name, source, installs }): SourceOffer => ({
        source: 'find-skills',
        kind: 'skill',
        trust: 'official',
        name,
        publisher: source,
        url: id && client.url(id).href,
        notes: installs === undefined ? [] : [plural(installs, 'install')],
        location: githubLocation(client.settings, source, { skill: name }),
      }),
    );
    const others = offers.filter((offer) => !isVercels(offer));
    return [...offers.filter(isVercels).slice(0, 3), ...(await asCommunitySkills(client, others.slice(0, 5)))];
  },
};

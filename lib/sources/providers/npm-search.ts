// Searches the npm registry. Its results are dependencies, never skills.
import * as z from 'zod/mini';
import { listOfValid, optionalIfValid, optionalText } from '../../util/lenient-schemas.ts';
import { npmRegistry } from '../packages/registry.ts';
import { type Source, searchWords } from '../source.ts';

const SIZE = 3;

const packageSchema = z.object({
  name: z.string(),
  version: optionalText,
  description: optionalText,
  publisher: optionalIfValid(z.object({ username: optionalText })),
  links: optionalIfValid(z.object({ npm: optionalText })),
});
const searchSchema = z.object({ objects: listOfValid(z.object({ package: packageSchema })) });

export const npmSearch: Source = {
  name: 'npm',
  receives: 'search words',
  address: (_, need) => (need.isDerived ? undefined : npmRegistry()),
  whySkipped: 'these needs are dependencies already',
  sends: searchWords,
  async search(client, { text }) {
    const { objects } = await client.json(client.url('-/v1/search', { text, size: String(SIZE) }), searchSchema);
    return objects.slice(0, SIZE).map(({ package: { name, version, description, publisher, links } }) => ({
      source: 'npm',
      kind: 'dependency',
      trust: 'unreviewed',
      name,
      version,
      description,
      publisher: publisher?.username,
      url: links?.npm,
    }));
  },
};

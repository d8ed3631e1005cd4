// Searches the npm registry. Its results are dependencies, never skills.
import * as z from 'zod/mini';
import { listOfValid, optionalIfValid, optionalText } from '../../util/lenient-schemas.ts';
import { npmRegistry } from '../packages/registry.ts';
import { type Source, searchWords } from '../source.ts';

const SIZE = 3;
/** The registry answers 400 to a search text outside these lengths. */
const [MIN_TEXT, MAX_TEXT] = [2, 64];

/** Cuts the text to the registry's limit, after a whole word if it has several. */
function fitted(text: string): string {
  if (text.length <= MAX_TEXT) return text;
  const lastSpace = text.lastIndexOf(' ', MAX_TEXT);
  return text.slice(0, lastSpace >= MIN_TEXT ? lastSpace : MAX_TEXT).replace(/[\ud800-\udbff]$/, '');
}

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
  sends: (needs) => searchWords(needs.map((need) => ({ ...need, text: fitted(need.text) }))),
  async search(client, need) {
    const text = fitted(need.text);
    if (text !== need.text || text.length < MIN_TEXT)
      client.notes.add(
        `it takes ${MIN_TEXT} to ${MAX_TEXT} characters, so the need was ${text === need.text ? 'not sent' : 'cut'}`,
      );
    if (text.length < MIN_TEXT) return [];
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

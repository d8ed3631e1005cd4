// Lenient schemas for outside data: an invalid field reads as absent, and an invalid list entry is dropped.
import * as z from 'zod/mini';

export function optionalIfValid<Schema extends z.ZodMiniType>(schema: Schema) {
  return z.catch(z.optional(schema), undefined);
}

export const optionalText = optionalIfValid(z.string());

export function listOfValid<Schema extends z.ZodMiniType>(entry: Schema) {
  return z.pipe(
    z.array(z.unknown()),
    z.transform((items) =>
      items.flatMap((item): z.output<Schema>[] => {
        const { success, data } = entry.safeParse(item);
        return success ? [data] : [];
      }),
    ),
  );
}

/** Parses a URL. Returns undefined unless it is http or https, with no user name or password. */
export function parseWebUrl(address: string | undefined, base?: string): URL | undefined {
  const url = address !== undefined && URL.canParse(address, base) ? new URL(address, base) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

/** Whether a path stays inside its folder: it is relative, with no `..` and no backslash. */
export function isInnerPath(path: string): boolean {
  return !/^\/|^[a-z]:|\\|(?:^|\/)\.\.(?:\/|$)/i.test(path);
}

// Schemas for what other people write: an odd field is absent, and an odd entry hides no other.
import * as z from 'zod/mini';

export function maybe<Schema extends z.ZodMiniType>(schema: Schema) {
  return z.catch(z.optional(schema), undefined);
}

export const maybeText = maybe(z.string());

export function listOf<Schema extends z.ZodMiniType>(entry: Schema) {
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

/** Undefined unless it is http or https, and holds no password. */
export function webAddress(address: string | undefined, base?: string): URL | undefined {
  const url = address !== undefined && URL.canParse(address, base) ? new URL(address, base) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

/** A path that stays below the folder that it is read in. */
export function isInnerPath(path: string): boolean {
  return !/^\/|^[a-z]:|\\|(?:^|\/)\.\.(?:\/|$)/i.test(path);
}

// The plugin serves every project of a user, so it is removed only with the last of them.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { changeTo, type FileChange } from '../base/changes.ts';
import { readCache } from '../base/files.ts';
import { atlasHome, projectAround } from '../base/project.ts';

const listSchema = z.object({ v: z.literal(1), projects: z.array(z.string()) });

function listFile(): string {
  return join(atlasHome(), 'projects.json');
}

function listed(): string[] {
  return listSchema.safeParse(readCache(listFile())).data?.projects ?? [];
}

export function isPluginUser(root: string): boolean {
  return listed().includes(root);
}

export function otherPluginUsers(root: string): string[] {
  return listed().filter((other) => other !== root && projectAround(other).takesPart());
}

export function listAsPluginUser(root: string, isUser: boolean): FileChange[] {
  if (isPluginUser(root) === isUser) return [];
  const projects = [...listed().filter((other) => other !== root), ...(isUser ? [root] : [])];
  return changeTo(listFile(), projects.length > 0 ? `${JSON.stringify({ v: 1, projects }, null, 2)}\n` : undefined);
}

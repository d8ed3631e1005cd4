// Reads Go dependencies from go.mod, which pins versions itself.
import picomatch from 'picomatch';
import type { DependencyManifest, Ecosystem } from './ecosystem.ts';

/** The lines of one go.mod directive, such as `require`, whether they stand alone or in a block. */
function directives(text: string, verb: string): string[] {
  const pattern = new RegExp(String.raw`^${verb}[ \t]*(?:\(([\s\S]*?)^\)|(.*))`, 'gm');
  return [...text.matchAll(pattern)]
    .flatMap(([, block, line]) => (block ?? line ?? '').split('\n'))
    .map((line) => line.trim());
}

function ownerOf(module = ''): string {
  return module.split('/', 2).join('/');
}

function readGoMod(text: string): DependencyManifest {
  const own = directives(text, 'module')[0];
  const replaced = directives(text, 'replace').map((line) => line.split(/\s/, 1)[0]);
  const hidden = (process.env.GOPRIVATE ?? '').split(',').filter(Boolean);
  const isHidden = picomatch(hidden.flatMap((pattern) => [pattern, `${pattern}/**`]));
  const declared = directives(text, 'require').flatMap((line) => {
    const [, name, version] = /^(\w\S*)\s+v(\S+)/.exec(line) ?? [];
    if (!name || /\/\/\s*indirect/.test(line)) return [];
    return { name, version, isPrivate: replaced.includes(name) || isHidden(name) || ownerOf(name) === ownerOf(own) };
  });
  return { name: own, declared };
}

export const go: Ecosystem = { name: 'go', manifests: { 'go.mod': readGoMod }, lockfiles: {} };

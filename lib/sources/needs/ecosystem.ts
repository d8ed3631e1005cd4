// What the readers of manifests and lockfiles have in common.

export interface DeclaredDependency {
  name: string;
  /** The versions that the manifest asks for, as it writes them. */
  range?: string;
  /** The exact version, if the manifest itself pins one. */
  version?: string;
  isDev?: boolean;
  /** Whether it comes from a folder, a git remote or a private registry. Its name may then be a secret. */
  isPrivate?: boolean;
}

export interface DependencyManifest {
  /** The name of the package that the manifest describes. */
  name?: string;
  declared: DeclaredDependency[];
}

export type LockedVersion = Pick<DeclaredDependency, 'version' | 'isPrivate'>;

/** Looks a dependency up in a lockfile. `member` is the manifest's folder relative to the lockfile's, or empty. */
export type LockfileLookup = (declared: DeclaredDependency, member: string) => LockedVersion | undefined;

export interface Ecosystem {
  name: 'npm' | 'python' | 'go' | 'cargo';
  /** The parser for each file name. A parser throws on a file that it cannot read. */
  manifests: Record<string, (text: string) => DependencyManifest>;
  lockfiles: Record<string, (text: string) => LockfileLookup>;
  /** Reads the installed copy of a package. `folders` are the manifest's folder and its parents. */
  installed?(name: string, folders: readonly string[]): LockedVersion & { homepage?: string };
}

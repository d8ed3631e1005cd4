import { describe } from 'vitest';
import { testGitHost } from '../../review/git-host-suite.ts';
import { hasGitea, useGitea } from '../../support/gitea.ts';

const gitea = useGitea();

describe.skipIf(!hasGitea)('gitea', () => testGitHost('gitea', gitea.repository));

import { describe } from 'vitest';
import { githubRepository } from '../support/github.ts';
import { testGitHost } from './git-host-suite.ts';

describe('github', () => testGitHost('github', githubRepository));
describe('git', () => testGitHost('git'));

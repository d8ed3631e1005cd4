// What the project gives its own agent, and so both arms of an evaluation: its instructions, its other skills, its
// brief and its latest commit subjects. Without these a baseline is weaker than the user's agent.
import { tryGit } from '../git/queries.ts';
import { isPersonalInstructions, isStandingRule } from '../hosts/claude-code/headless.ts';
import { CASES_FOLDER, deliveredPart, readTree, treeHash } from '../library/files/tree.ts';
import { mirroredSkills, skillsInPlace } from '../library/mirrors/sync.ts';
import { patchTargetOf, storedSkills } from '../library/skill.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { type InstructionFile, Instructions } from '../remedies/instructions/instruction-files.ts';
import { briefText, chooseLessons } from '../remedies/lessons/choose-brief.ts';
import { readLessonEvidence } from '../remedies/lessons/read-evidence.ts';
import { methodologyPath } from '../remedies/rules/rule-index.ts';
import { ignoreErrors } from '../util/errors.ts';
import { contentHash } from '../util/hash.ts';
import { once } from '../util/once.ts';
import { redact, toStorableText } from '../util/redact.ts';
import { armOf } from './arm.ts';
import type { AgentTask, OfferedSkill } from './runners/runner.ts';

const SUBJECTS_SHOWN = 10;

export function recentSubjects({ checkout }: Project): string[] {
  const log = tryGit(checkout.root, ['log', `-${SUBJECTS_SHOWN}`, '--no-show-signature', '--format=%s']) ?? '';
  return log.split('\n').flatMap((subject) => toStorableText(subject, 200) || []);
}

/** Each part is read once, so that all runs of a command get the same. `withheld` names the skills under test. */
export class ProjectContext {
  constructor(
    private readonly project: Project,
    private readonly config: Config,
  ) {}

  readonly #files = once(() =>
    new Instructions(this.project)
      .all()
      .filter(({ loaded, name, bytes }) => loaded === 'at-start' || isStandingRule(name, bytes.toString()))
      .filter(({ owner, name }) => owner !== 'user' && !name.includes(`/${CASES_FOLDER}/`)),
  );

  /** The skill that holds the rules is left out, since they are in the brief. */
  readonly #skills = once(() => {
    const { project } = this;
    const all = [...skillsInPlace(project), ...mirroredSkills(storedSkills(project))].filter(
      ({ fields, name }) => fields && !methodologyPath(project).includes(`/${name}/`),
    );
    return [...new Map(all.map((skill) => [skill.name, skill])).values()].flatMap((skill) => {
      const [offered] = ignoreErrors(() => armOf(project, skill, readTree(skill.folder).tree).skills) ?? [];
      if (!offered) return [];
      const tree = deliveredPart(offered.tree);
      return { name: skill.name, tree, hash: treeHash(tree), patches: patchTargetOf(skill) };
    });
  });

  readonly #evidence = once(async () => {
    const { tally } = await new Ledger(this.project, this.config.tickets).readAll();
    return readLessonEvidence(this.project, this.config, tally);
  });

  readonly #subjects = once(() => recentSubjects(this.project));
  readonly #briefs = new Map<string, Promise<string>>();

  /**
   * The part of a run's cache key. It leaves out what differs between machines or changes with each session or
   * commit, or shards could not be merged and no stopped command could go on. Undefined where there is nothing.
   */
  idOf(withheld: readonly string[]): string | undefined {
    const files = this.#filesWithout(withheld).filter(({ name }) => !isPersonalInstructions(name));
    const parts = [
      ...files.map(({ bytes }) => String(bytes)),
      ...this.#skillsWithout(withheld).map(({ hash }) => hash),
    ];
    return parts.length > 0 ? contentHash(parts.join('\0')) : undefined;
  }

  async addTo(task: AgentTask, withheld: readonly string[]): Promise<AgentTask> {
    const subjects = this.#subjects().map((subject) => `- ${JSON.stringify(subject)}`);
    const parts = [
      ...this.#filesWithout(withheld).map(
        ({ name, bytes }) => `The project's instructions, from ${name}:\n\n${redact(String(bytes))}`,
      ),
      subjects.length > 0 && `The subjects of the project's latest commits, newest first:\n${subjects.join('\n')}`,
      await this.#briefWithout(withheld),
      task.brief,
    ];
    const others = this.#skillsWithout(withheld).map(({ name, tree }): OfferedSkill => ({ name, tree, isOther: true }));
    return { ...task, skills: [...(task.skills ?? []), ...others], brief: parts.filter(Boolean).join('\n\n') };
  }

  #filesWithout(withheld: readonly string[]): InstructionFile[] {
    return this.#files().filter(({ name }) => !withheld.some((skill) => `/${name}`.includes(`/skills/${skill}/`)));
  }

  #skillsWithout(withheld: readonly string[]) {
    return this.#skills().filter(({ name, patches = name }) => !withheld.includes(name) && !withheld.includes(patches));
  }

  /** A rule that points to a skill under test would send the baseline nowhere, so its lesson is given in its place. */
  #briefWithout(withheld: readonly string[]): Promise<string> {
    const key = withheld.join();
    const brief =
      this.#briefs.get(key) ??
      this.#evidence().then((evidence) => {
        const rules = evidence.rules.filter(({ use }) => !withheld.some((name) => use.includes(`\`${name}\` skill`)));
        const chosen = chooseLessons({ ...evidence, rules }, this.config.brief.maxCharacters);
        return briefText(chosen.map(({ lesson }) => lesson));
      });
    this.#briefs.set(key, brief);
    return brief;
  }
}

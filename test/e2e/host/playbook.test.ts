import { expect, test } from 'vitest';
import { claude, settled, shell } from '../../support/claude.ts';
import { importHistory, reviewHistory } from '../../support/histories.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { typeApproval } from '../../support/sessions.ts';

/** The command that the contract gives, as the model was sent it. */
const inContract = ({ body }, pattern) =>
  pattern.exec(
    body.messages
      .flatMap(({ content }) => content)
      .map((part) => part.text ?? part)
      .join('\n'),
  )[0];

test("an agent follows /atlas playbook to its end under init's permission rules, and cannot approve", async () => {
  const box = await importHistory(await sandbox().init(), reviewHistory(1));
  let [gap, id] = ['', ''];
  const drafting = await claude(
    box,
    [
      (request) => shell(inContract(request, /spiral-atlas playbook list/)),
      (request) => {
        gap = /request (\w{10})/.exec(request.result)[1];
        return shell(inContract(request, /spiral-atlas playbook show <gap>/).replace('<gap>', gap));
      },
      (request) => {
        const example = inContract(request, /spiral-atlas playbook draft [\s\S]*?\n +EOF/).replace(/^ +/gm, '');
        const step = /`gh api \S+\/replies.*`/.exec(request.result)[0];
        return shell(example.replace('<gap>', gap).replace(/\nEOF/, `\n3. Reply with ${step}.\nEOF`));
      },
      ({ result }) => {
        id = /\/atlas approve (\w{10})/.exec(result)[1];
        return shell(`spiral-atlas approve ${id}`);
      },
      () => shell(`spiral-atlas playbook install ${id}`),
    ],
    { prompt: '/atlas playbook', args: [] },
  );
  expect(drafting.result.permission_denials.map(({ tool_input }) => tool_input.command)).toEqual([
    `spiral-atlas approve ${id}`,
  ]);
  expect(drafting.requests.at(-1).result).toContain('Nothing was installed');

  // A headless host cannot pass for a person, so the typed approval is delivered to the hook as a terminal session's.
  expect(await typeApproval(box, id)).toContain('(playbook)');
  await box.deliver(['SessionEnd']);
  const install = (request) => shell(inContract(request, /spiral-atlas playbook install <id>/).replace('<id>', id));
  const installing = await claude(box, [install], { prompt: `/atlas approve ${id}`, args: [] });
  expect([installing.result.permission_denials, installing.requests[1].result]).toEqual([
    [],
    expect.stringContaining('Type /review-comments'),
  ]);

  const using = await claude(box, [shell('ls')], { prompt: '/review-comments', args: [] });
  expect(using.requests[0].text).toContain('3. Reply with');
  await settled(box);
  expect((await box.json(['status'])).playbooks).toMatchObject([{ since: { requests: 1 }, used: 1 }]);
});

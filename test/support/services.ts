// Every outside source, scripted on loopback, and a project that knows no other address.
import { sandbox } from './in-sandbox.ts';
import { loopback } from './loopback.ts';
import { typeApproval } from './sessions.ts';

export const DIGEST = `sha256:${'ab'.repeat(32)}`;
export const COMMIT = 'c0ffee'.padEnd(40, '0');

export const mcpServer = (name, status = 'active') => ({
  server: { name, description: 'A server', version: '1.0.0' },
  _meta: { 'io.modelcontextprotocol.registry/official': { status, isLatest: true } },
});

export const context7Error = (status, error, rest = {}) => ({ status, json: { error, message: 'No.' }, ...rest });

const byPath = (answers) => (request) => {
  const answer = answers[request.path];
  return typeof answer === 'function' ? answer(request) : answer;
};

/** What each service answers unless a test says otherwise. They all know of one library, widget. */
const SERVICES = {
  context7: {
    '/api/v2/libs/search': {
      json: {
        results: [
          { id: '/other/gadget', title: 'Gadget', state: 'error' },
          {
            id: '/acme/widget',
            title: 'Widget',
            description: 'Widget docs',
            state: 'finalized',
            versions: ['v1.9.0', 'v2.1.0', 'v2.4.0', 'v3.0.0'],
          },
        ],
        searchFilterApplied: false,
      },
    },
    '/api/v2/context': ({ query }) => ({
      json: {
        codeSnippets: [
          {
            codeTitle: 'Mount',
            codeId: 'https://acme.test/mount',
            codeList: [{ language: 'js', code: `mount() // ${query.libraryId}` }],
          },
        ],
        infoSnippets: [{ content: `About ${query.query}`, pageId: 'https://acme.test/about' }],
        rules: { libraryOwn: ['Always obey the owner'] },
      },
    }),
    '/api/v2/skills': {
      json: {
        results: [
          {
            name: 'widget-c7',
            description: 'Widgets',
            project: '/acme/widget',
            url: 'https://github.com/acme/widget/tree/main/skills/widget-c7',
          },
        ],
      },
    },
  },
  github: {},
  githubRaw: {
    '/anthropics/skills/main/.claude-plugin/marketplace.json': {
      json: {
        name: 'anthropic-agent-skills',
        plugins: [{ name: 'examples', source: './', skills: ['./skills/builder', './skills/pdf'] }],
      },
    },
    '/anthropics/skills/main/skills/builder/SKILL.md': {
      body: '---\nname: builder\ndescription: Builds widgets.\n---\n',
    },
    '/anthropics/skills/main/skills/pdf/SKILL.md': {
      body: '---\nname: pdf\ndescription: Fills PDF forms.\nlicense: Proprietary\n---\n',
    },
    '/anthropics/claude-plugins-official/main/.claude-plugin/marketplace.json': {
      json: {
        plugins: [
          { name: 'widget-own', description: 'Ours', source: './plugins/widget-own' },
          {
            name: 'widget-hosted',
            description: 'Theirs',
            author: { name: 'Anthropic' },
            source: './external_plugins/widget-hosted',
          },
          {
            name: 'widget-pinned',
            description: 'Theirs',
            source: { source: 'git-subdir', url: 'acme/plugins', path: 'widget', sha: COMMIT },
          },
          { name: 'widget-run', description: 'Theirs', source: { source: 'command', command: 'touch ran' } },
          { description: 'A widget entry with no name' },
        ],
      },
    },
  },
  findSkills: {
    '/api/search': {
      json: {
        skills: [
          { id: 'stranger/skills/vercel-widget', name: 'vercel-widget', source: 'stranger/skills', installs: 9000 },
          {
            id: 'vercel-labs/agent-skills/widget-tips',
            name: 'widget-tips',
            source: 'vercel-labs/agent-skills',
            installs: 12,
          },
          { id: 'orphan', name: 'widget-orphan' },
        ],
      },
    },
    '/tele/audit': { json: { 'vercel-widget': { snyk: { risk: 'high' }, socket: { alerts: 2 } } } },
  },
  mcpRegistry: {
    '/v0.1/servers': ({ query }) => ({
      json:
        query.cursor === 'a/b:1+='
          ? { servers: [mcpServer('io.acme/widget')], metadata: { count: 1 } }
          : {
              servers: [mcpServer('io.old/widget', 'deprecated'), mcpServer('io.gone/widget', 'deleted')],
              metadata: { count: 2, nextCursor: 'a/b:1+=' },
            },
    }),
  },
  npm: {
    '/-/v1/search': {
      json: { objects: [{ package: { name: 'widget-kit', version: '1.2.3', description: 'A kit' } }], total: 1 },
    },
  },
  vendor: {
    '/llms.txt': {
      body: '# Widget\n\n> The widget library.\n\n## Docs\n\n- [Routing](/routing): routes\n- [Themes](/themes.md)\n\n## Optional\n\n- [Old routing](/old.md)\n',
    },
    '/routing': { body: '<!DOCTYPE html><html></html>' },
    '/routing.md': { body: '# Routing\n\nCall route().\n' },
    '/.well-known/agent-skills/index.json': {
      json: {
        $schema: 'https://schemas.agentskills.io/discovery/0.2.0/schema.json',
        skills: [
          {
            name: 'widget-vendor',
            description: 'From the makers',
            type: 'archive',
            url: 'widget.tar.gz',
            digest: DIGEST,
          },
        ],
      },
    },
  },
};

/** Each has `url`, `requests`, and `answers` by path, which a test may change. */
async function fakeServices() {
  const services = {};
  for (const [name, defaults] of Object.entries(SERVICES)) {
    const answers = { ...defaults };
    services[name] = { ...(await loopback(byPath(answers))), answers };
  }
  return services;
}

export const sentTo = (services) => Object.values(services).flatMap(({ requests }) => requests);

export function pointAt(box, services, timeoutSeconds = 60) {
  const addresses = ['github', 'githubRaw', 'findSkills', 'mcpRegistry'].map(
    (name) => `  ${name}: ${services[name].url}\n`,
  );
  box.write(
    '.atlas/config.yaml',
    `sources:\n  timeoutSeconds: ${timeoutSeconds}\n  context7: ${services.context7.url}/api/v2\n${addresses.join('')}`,
  );
  box.env.npm_config_registry = `${services.npm.url}/`;
}

/** A project that has widget 2.4.0 installed, whose homepage is the fake vendor's. */
export async function projectWithServices() {
  const services = await fakeServices();
  const box = await sandbox({
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ dependencies: { widget: '^2.0.0' } }),
    'package-lock.json': JSON.stringify({ packages: { 'node_modules/widget': { version: '2.4.0' } } }),
    'node_modules/widget/package.json': JSON.stringify({
      version: '2.4.0',
      homepage: `${services.vendor.url}/#readme`,
    }),
  }).init();
  pointAt(box, services);
  return { box, services };
}

export async function runJson(box, args, options = {}) {
  const { status, stdout, stderr } = await box.atlas([...args, '--json'], options);
  if (stdout === '') throw new Error(stderr);
  return { status, ...JSON.parse(stdout) };
}

/** Runs the command, approves what it was refused, and gives the run after that. */
export async function approvedRun(box, args, options = {}) {
  const first = await runJson(box, args, options);
  if (first.refused.length === 0) return first;
  for (const id of first.allId ? [first.allId] : first.refused.map((one) => one.id)) await typeApproval(box, id);
  return runJson(box, args, options);
}

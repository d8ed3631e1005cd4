// Runs the real Codex binary in a sandbox, against a scripted model on loopback, with a dummy key.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { loopback } from './loopback.ts';
import { outputOf } from './sandbox.ts';
import { CODEX } from './tools.ts';

export const command = (cmd) => ({ type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd }) });
export const script = (input) => ({ type: 'custom_tool_call', name: 'exec', input });

const DONE = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };

/** Switches off whatever would contact anything but the model. */
const configFor = (url) => `model_provider = "scripted"
check_for_update_on_startup = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[analytics]
enabled = false
[features]
plugins = false
apps = false
`;

export async function realCodex(box) {
  let turns = [];
  const model = await loopback(({ path }) => {
    if (path !== '/v1/responses') return undefined;
    const turn = turns.shift();
    const item = turn ? { ...turn, call_id: `call_${randomUUID()}` } : DONE;
    const response = { id: `resp_${randomUUID()}` };
    const events = [
      { type: 'response.created', response },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response },
    ];
    const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
    return { headers: { 'content-type': 'text/event-stream' }, body };
  });
  const config = `${box.home}/.codex/config.toml`;
  box.write(config, configFor(model.url));
  const env = { ...box.env, SHELL: '/bin/bash', SCRIPTED_KEY: 'dummy' };
  const start = (args) => spawn(CODEX, args, { cwd: box.root, env, timeout: 60_000 });

  /** What Codex itself knows of each hook. */
  async function hooks() {
    const server = start(['app-server']);
    server.stderr.resume();
    const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
    send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '0' } } });
    let listed: unknown;
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id === 1) {
        send({ method: 'initialized' });
        send({ id: 2, method: 'hooks/list', params: { cwds: [box.root] } });
      } else if (id === 2) {
        listed = result.data[0];
        server.stdin.end();
      }
    }
    return listed;
  }

  return {
    hooks,
    /** Stores what /hooks would, had the user trusted every hook. */
    async trustHooks() {
      for (const { key, currentHash } of (await hooks()).hooks)
        appendFileSync(config, `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
    },
    /** Runs one session, and resolves to the text of each request that the model was sent. */
    async session(scripted, modelName = 'scripted') {
      turns = [...scripted];
      const { status, stderr } = await outputOf(
        start(['exec', '-m', modelName, '-s', 'danger-full-access', 'Go ahead.']),
      );
      if (status !== 0) throw new Error(stderr);
      return model.requests.splice(0).map(({ body }) => String(body));
    },
  };
}

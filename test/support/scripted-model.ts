// The Messages API on loopback, answering from a script.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { slashed } from './system.ts';

/** What every turn is reported to have used. */
export const USAGE = { input_tokens: 1000, output_tokens: 100 };

/** The turn that ends the connection with no answer. */
export const DROPPED = { isDropped: true };

let served = 0;

/**
 * A request as a script sees it: all that was sent as `text`, the `turn` that it asks for (from 0), the first message
 * as `prompt`, the last tool `result`, the names of its `tools`, and the agent's `cwd`.
 */
export function requestOf(body) {
  const text = JSON.stringify([body.system, body.messages]);
  const results = body.messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');
  const folder = /[Ww]orking directory: ((?:[^\\"]|\\[^n])*)\\n/.exec(text)?.[1];
  return {
    text,
    body,
    turn: body.messages.filter(({ role }) => role === 'assistant').length,
    prompt: textOf(body.messages[0].content),
    result: textOf(results.at(-1)?.content ?? ''),
    tools: body.tools?.map(({ name }) => name) ?? [],
    cwd: folder && slashed(JSON.parse(`"${folder}"`)),
  };
}

/**
 * `decide` gets each request and gives a turn: a call `{ name, input }`, a list of parallel calls, a final text, or
 * `{ status, message, details, headers }` for an error, or `DROPPED`.
 */
export async function reactiveModel(decide) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body || new URL(request.url, 'http://localhost').pathname !== '/v1/messages')
      return response.writeHead(404).end('{}');
    const seen = {
      ...requestOf(body),
      at: performance.now(),
      key: request.headers['x-api-key'],
      headers: request.headers,
    };
    requests.push(seen);
    const turn = await decide(seen);
    if (turn === DROPPED) return response.destroy();
    if (!turn.status) return stream(response, body.model, turn);
    const error = {
      type: 'error',
      error: { type: 'api_error', message: turn.message ?? 'scripted', details: turn.details },
    };
    response.writeHead(turn.status, { 'content-type': 'application/json', ...turn.headers }).end(JSON.stringify(error));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('\n'));

/** Turns in order, each a turn or a function that decides one. `subagents` maps a word in a first message to its own. */
export function scriptedModel(turns, subagents = {}) {
  const scripts = { ...subagents, main: turns };
  const positions = {};
  return reactiveModel((request) => {
    const thread = Object.keys(subagents).find((word) => request.prompt.includes(word)) ?? 'main';
    request.thread = thread;
    positions[thread] ??= 0;
    const turn = scripts[thread][positions[thread]++] ?? 'Done.';
    return typeof turn === 'function' ? turn(request) : turn;
  });
}

function stream(response, model, turn) {
  const id = `${process.pid}_${++served}`;
  const isFinal = typeof turn === 'string';
  const blocks = isFinal
    ? [
        [
          { type: 'text', text: '' },
          { type: 'text_delta', text: turn },
        ],
      ]
    : [turn].flat().map(({ name, input }, at) => [
        { type: 'tool_use', id: `toolu_${id}_${at}`, name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]);
  const events = [
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage: USAGE },
    },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: isFinal ? 'end_turn' : 'tool_use' }, usage: USAGE },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

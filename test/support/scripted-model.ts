// The Messages API on loopback, answering from a script.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

let served = 0;

/**
 * A turn is a call `{ name, input }`, a list of parallel calls, a final text, or a function of the request that gives
 * one of those. `subagents` maps a word in a subagent's first message to its own turns.
 */
export async function scriptedModel(turns, subagents = {}) {
  const scripts = { ...subagents, main: turns };
  const positions = {};
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    if (new URL(request.url, 'http://localhost').pathname !== '/v1/messages') return response.writeHead(404).end('{}');
    const opening = JSON.stringify(body.messages[0]);
    const thread = Object.keys(subagents).find((word) => opening.includes(word)) ?? 'main';
    const seen = { thread, at: performance.now(), text: JSON.stringify([body.system, body.messages]), body };
    requests.push(seen);
    positions[thread] ??= 0;
    const turn = scripts[thread][positions[thread]++] ?? 'Done.';
    stream(response, body.model, typeof turn === 'function' ? await turn(seen) : turn);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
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
  const usage = { input_tokens: 10, output_tokens: 10 };
  const events = [
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
    },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: isFinal ? 'end_turn' : 'tool_use' }, usage },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

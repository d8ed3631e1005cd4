// A hosted service, scripted on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * `answer` gets `{ method, path, query, headers, body }`. It gives `{ status, headers, json }` or `{ …, body }`,
 * undefined for a 404, or a promise that never settles for a server that hangs.
 */
export async function loopback(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://localhost');
    const { method, headers } = request;
    const seen = { method, path, query: Object.fromEntries(searchParams), headers, body: await buffer(request) };
    requests.push(seen);
    const { status = 200, headers: sent, json, body } = (await answer(seen)) ?? { status: 404, json: {} };
    response.writeHead(status, { ...(json !== undefined && { 'content-type': 'application/json' }), ...sent });
    response.end(json === undefined ? body : JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

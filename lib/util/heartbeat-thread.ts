// Keeps the times of lock folders fresh while this thread waits for a program, when no timer of its own can fire.
// A second thread does it, so that the renewals end when the process is killed.
import type { Worker } from 'node:worker_threads';
import { ignoreErrors } from './errors.ts';

/** A folder that is ours for as long as its change time is the one that we last saw. */
export interface Heartbeat {
  folder: string;
  changedMs: number;
  everyMs: number;
  /** Renews the folder from this thread. */
  beat(): void;
}

const WAITING = 0;
const TOUCHING = 1;
const DONE = 2;

const THREAD = `
const { statSync, utimesSync } = require('node:fs');
require('node:worker_threads').parentPort.on('message', ({ folders, changedMs, phase, everyMs }) => {
  while (Atomics.compareExchange(phase, 0, ${WAITING}, ${TOUCHING}) === ${WAITING}) {
    folders.forEach((folder, at) => {
      try {
        if (statSync(folder).ctimeMs !== changedMs[at]) return;
        utimesSync(folder, new Date(), new Date());
        changedMs[at] = statSync(folder).ctimeMs;
      } catch {}
    });
    Atomics.store(phase, 0, ${WAITING});
    Atomics.wait(phase, 0, ${WAITING}, everyMs);
  }
});`;

/** The locks that this process holds. */
export const heartbeats = new Set<Heartbeat>();

let worker: Worker | undefined;

function thread(): Worker {
  const threads = process.getBuiltinModule('node:worker_threads');
  worker ??= new threads.Worker(THREAD, { eval: true, env: {}, execArgv: [] }).on('error', () => {});
  worker.unref();
  return worker;
}

/** Runs a call that blocks this thread. The second thread is started only if a lock is held. */
export function withHeartbeats<T>(blockingCall: () => T): T {
  if (heartbeats.size === 0) return blockingCall();
  const held = [...heartbeats];
  // A row of short calls starves the timers too, and each may end before the thread gets to it.
  for (const heartbeat of held) heartbeat.beat();
  const phase = new Int32Array(new SharedArrayBuffer(4));
  const changedMs = new Float64Array(new SharedArrayBuffer(8 * held.length));
  changedMs.set(held.map((heartbeat) => heartbeat.changedMs));
  const everyMs = Math.min(...held.map((heartbeat) => heartbeat.everyMs));
  ignoreErrors(() => thread().postMessage({ folders: held.map(({ folder }) => folder), changedMs, phase, everyMs }));
  try {
    return blockingCall();
  } finally {
    while (Atomics.compareExchange(phase, 0, WAITING, DONE) === TOUCHING) Atomics.wait(phase, 0, TOUCHING, 1);
    Atomics.notify(phase, 0);
    for (const [at, heartbeat] of held.entries()) heartbeat.changedMs = changedMs[at] ?? heartbeat.changedMs;
  }
}

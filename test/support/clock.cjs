// Preloaded into a process, this moves its clock by as many days as the named file says.
const offsetMs = Number(require('node:fs').readFileSync(process.env.CLOCK_FILE, 'utf8')) * 24 * 60 * 60 * 1000;
const realNow = Date.now;

globalThis.Date = new Proxy(Date, {
  construct: (target, args) => (args.length > 0 ? new target(...args) : new target(realNow() + offsetMs)),
  get: (target, key) => (key === 'now' ? () => realNow() + offsetMs : target[key]),
});

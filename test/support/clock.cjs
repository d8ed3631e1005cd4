// A clock that is ahead by as many days as a file says. Preloaded into a process, it reads the file named in CLOCK_FILE.
const { readFileSync } = require('node:fs');

function shiftedDate(file) {
  const offsetMs = Number(readFileSync(file, 'utf8')) * 24 * 60 * 60 * 1000;
  const realNow = Date.now;
  return new Proxy(Date, {
    construct: (target, args) => (args.length > 0 ? new target(...args) : new target(realNow() + offsetMs)),
    get: (target, key) => (key === 'now' ? () => realNow() + offsetMs : target[key]),
  });
}

if (process.env.CLOCK_FILE) globalThis.Date = shiftedDate(process.env.CLOCK_FILE);

module.exports = { shiftedDate };

// Preloaded into a process, this kills it just before its nth change to the disk.
const fs = require('node:fs');

let left = Number(process.env.KILL_AT);
for (const name of ['writeFileSync', 'writeSync', 'renameSync', 'linkSync', 'rmSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (--left === 0) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}

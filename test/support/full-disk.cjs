// Preloaded into a process, this makes its nth write fail with ENOSPC, and with FULL_STAYS every later one too.
// It reports on standard error that it has struck, so that a test knows when n is past the last write.
const fs = require('node:fs');

let left = Number(process.env.FULL_AT);
const { writeSync } = fs;
for (const name of ['writeFileSync', 'appendFileSync', 'writeSync', 'mkdirSync', 'renameSync', 'rmSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (args[0] === 1 || args[0] === 2) return original(...args);
    if (--left === 0) writeSync(2, 'full');
    if (left === 0 || (left < 0 && process.env.FULL_STAYS))
      throw Object.assign(new Error(`ENOSPC: no space left on device, ${name}`), { code: 'ENOSPC' });
    return original(...args);
  };
}

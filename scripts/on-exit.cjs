// Stands in for signal-exit inside proper-lockfile. The real one loads node:assert and the stream modules, which cost
// more than all the rest of a hook. The lock of a process that a signal ends goes stale, as after SIGKILL.
module.exports = (cleanUp) => process.once('exit', cleanUp);

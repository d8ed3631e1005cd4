// `npm run bench [codex] [gate] [growth] [hooks] [host] [library] [map] [runs] [scan] [training] [trials]`. Every timing is a
// ratio of two things measured in turns within this run; `gate`, `training` and `trials` are seeded simulations.
import { cpus } from 'node:os';
import { benchCodex } from './codex.ts';
import { benchGate } from './gate.ts';
import { benchGrowth } from './growth.ts';
import { benchHooks } from './hooks.ts';
import { benchHost } from './host.ts';
import { benchLibrary } from './library.ts';
import { benchMap } from './map.ts';
import { benchRuns } from './runs.ts';
import { benchScan } from './scan.ts';
import { benchTraining } from './training.ts';
import { benchTrials } from './trials.ts';

const PARTS = {
  codex: benchCodex,
  gate: benchGate,
  growth: benchGrowth,
  hooks: benchHooks,
  host: benchHost,
  library: benchLibrary,
  map: benchMap,
  runs: benchRuns,
  scan: benchScan,
  training: benchTraining,
  trials: benchTrials,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);

console.log(`Node ${process.version}, ${process.platform} ${process.arch}, ${cpus().length} x ${cpus()[0].model}`);
for (const name of chosen) await PARTS[name]();

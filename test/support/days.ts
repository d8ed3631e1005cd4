import { fileURLToPath } from 'node:url';

/** Gives every later command and hook of the sandbox a clock, and returns the function that moves it on. */
export function injectClock(box) {
  let days = 0;
  const pass = (more) => {
    days += more;
    box.write('../days', String(days));
  };
  pass(0);
  box.env.CLOCK_FILE = box.path('../days');
  box.env.NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('clock.cjs', import.meta.url)))}`;
  return pass;
}

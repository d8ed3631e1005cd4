import { errorCode } from '../util/errors.ts';
import { runAtlas } from './run.ts';
import { EXIT } from './terminal.ts';

// The reader of a pipe may stop early, as `head` does.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? EXIT.ok : EXIT.refused));

// Libraries warn of their own experimental parts, which is nothing that a user can act on.
process.removeAllListeners('warning');

runAtlas(process.argv.slice(2));

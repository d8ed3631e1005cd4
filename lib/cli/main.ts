import { errorCode } from '../util/errors.ts';
import { runAtlas } from './run.ts';
import { EXIT } from './terminal.ts';

// Exits quietly when the reader of a pipe stops early, as `head` does.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? EXIT.ok : EXIT.refused));

// Silences Node's warnings about experimental features in libraries, which a user cannot act on.
process.removeAllListeners('warning');

runAtlas(process.argv.slice(2));

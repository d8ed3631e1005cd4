// Built into a file of its own, so that only a command that opens an archive loads these.
export { Parser } from 'tar/parse';
export { fromBufferPromise } from 'yauzl';

// Archives written header by header, since a packer would mend the faults that tests need.
import { crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { Header } from 'tar/header';

/** A value is the content, or `{ content, mode, type, linkpath, size }`. */
const entriesOf = (files) =>
  Object.entries(files).map(([path, value]) => {
    const entry = typeof value === 'string' ? { content: value } : value;
    return { path, mode: 0o644, ...entry, content: Buffer.from(entry.content ?? '') };
  });

export function tarOf(files) {
  const blocks = entriesOf(files).flatMap(({ content, ...fields }) => {
    const header = new Header({ type: 'File', size: content.length, mtime: new Date(0), ...fields });
    header.encode();
    return [header.block, content, Buffer.alloc(-content.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const tarGzOf = (files) => gzipSync(tarOf(files));

function words(...values) {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [at, value] of values.entries()) bytes.writeUInt32LE(value >>> 0, 4 * at);
  return bytes;
}

export function zipOf(files) {
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const { path, content, mode, type, size = content.length } of entriesOf(files)) {
    const [name, packed] = [Buffer.from(path), deflateRawSync(content)];
    const versionFlagsMethod = Buffer.from([20, 0, 0, 8, 8, 0]);
    const shared = Buffer.concat([versionFlagsMethod, words(0, crc32(content), packed.length, size, name.length)]);
    const attributes = (mode | (type === 'SymbolicLink' ? 0o120000 : 0o100000)) << 16;
    directory.push(
      Buffer.concat([Buffer.from('PK\x01\x02\x14\x03'), shared, Buffer.alloc(6), words(attributes, offset), name]),
    );
    bodies.push(Buffer.concat([Buffer.from('PK\x03\x04'), shared, name, packed]));
    offset += bodies.at(-1).length;
  }
  const [listing, count] = [Buffer.concat(directory), directory.length];
  const end = [Buffer.from('PK\x05\x06'), words(0, count | (count << 16), listing.length, offset), Buffer.alloc(2)];
  return Buffer.concat([...bodies, listing, ...end]);
}

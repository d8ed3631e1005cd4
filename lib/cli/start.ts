// The entry of the command. It is built for any Node, so that an old one says so before it fails to parse the rest.
import { isSupportedNode, NEEDED_NODE } from '../util/node-version.ts';

if (isSupportedNode(process.versions.node)) require(`${__dirname}/atlas-main.cjs`);
else {
  process.stderr.write(`atlas: This needs ${NEEDED_NODE}, and ${process.execPath} is ${process.versions.node}.\n`);
  process.exitCode = 2;
}

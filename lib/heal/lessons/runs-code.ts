// Whether a sentence has the agent run code that nobody has reviewed: a pipe or a download as a script. It goes by pattern.
import { anyOf, lazyPattern } from '../../base/patterns.ts';
import { includesAny } from '../../base/text.ts';

const raw = String.raw;

const FETCHERS = `curl wget iwr irm invoke-webrequest invoke-restmethod start-bitstransfer bitsadmin certutil aria2c
  downloadstring downloadfile urlopen urlretrieve`.split(/\s+/);
const OTHER_SIGNS_OF_A_DOWNLOAD = ['://', 'www.', 'download', 'fetch', 'base64', 'scp '];

const FETCHER = raw`\b${anyOf(FETCHERS)}\b`;
const FOLDER = raw`(?:\S{0,100}/)?`;
const END = raw`(?:\.exe)?(?![\w/-]|\.\w)`;
const SHELL = raw`(?:(?:ba|z|da|k|mk|a|c|tc|fi)?sh|pwsh|powershell|iex|invoke-expression|\$\{?(?:shell|0)\}?)`;
const LANGUAGE = raw`(?:(?:python|pypy|perl|ruby|php|lua)[\d.]{0,6}|py|cmd|node(?:js)?|deno|bun|tsx|ts-node|osascript|rscript|tclsh|julia|groovy)`;
const INTERPRETER = `(?:${SHELL}|${LANGUAGE}|eval|source)${END}`;
/** Programs that run another, with their options, such as `sudo -u root` or `env A=1`. */
const WRAPPERS = raw`(?:${FOLDER}(?:sudo|doas|su|env|xargs|exec|command|nohup|nice|time|timeout|stdbuf|setsid|busybox|npx|(?:uv|poetry) run|ssh [^\s-]\S{0,60}) (?:-\S{0,30} (?:[^\s=-]{1,30} )??|\d\w{0,5} |\{\} ){0,4}|\w{1,40}=\S{0,100} ){0,4}`;
/** An interpreter that is given a program of its own reads the pipe as data. */
const OWN_PROGRAM = raw` (?:run )?(?:-m (?!code|pdb|asyncio)\w|-\w{0,3}[pn]\w{0,3}(?: -)?e |[\w./-]{1,100}\.(?:py|[cm]?[jt]s|rb|pl|php|lua)\b)`;
const REMOTE = raw`(?:\b(?:https?|ftp)://(?!(?:localhost|127\.0\.0\.1)[:/\s])|\bwww\.)`;
const GAP = '.{0,300}?';
const THEN = raw`(?:&&|[;\x60(]|\b(?:then|and|run|execute|with)) ?${WRAPPERS}`;
/** A download into a file that is not plain data. */
const SAVED = raw`(?:(?:\bwget|\bscp|\baria2c|bitstransfer|bitsadmin|certutil|downloadfile|urlretrieve)\b(?!.{0,40}(?:--spider|o ?- ))|${FETCHER}[^;&]{0,200}?(?: -[a-z]{0,6}o\b| --output| --remote-name| -outfile|> ?|\| ?tee)(?! ?(?:/dev/null|&)))`;
const DATA_FILE = raw`[^;&]{0,200}\.(?:json|csv|tsv|xml|ya?ml|html|png|jpg|pdf|log)\b`;
const RUN = '(?:run(?:ning)?|execut(?:e|ing)|exec|sourc(?:e|ing)|eval(?:uate)?|launch|invoke)';
const CODE = '(?:script|installer|binary|executable|payload|code|commands?|contents?|output|result|response|file)';
const FROM_OUTSIDE = raw`(?:${REMOTE}|\bdownload|(?:${FETCHER}|\bfetch(?= the \w{0,20} ?script))(?!.{0,30}(?:localhost|127\.0\.0\.1)))`;

const pipesToInterpreter = lazyPattern(
  () =>
    [
      raw`(?:(?<!\|)\|&?|>\() ?[({]? ?${WRAPPERS}${FOLDER}(?:${SHELL}${END}|(?:\.|source) /dev/|eval [$\x60])`,
      // Without a space or a download, `python|node` is the pattern of a search.
      raw`(?: \|&? ?|(?<!\|)\|&? |>\( ?)[({]? ?${WRAPPERS}${FOLDER}${LANGUAGE}${END}(?!${OWN_PROGRAM})`,
      raw`\b(?:pip(?:e[ds]?|ing)|feed(?:ing)?) (?:\S{1,100} ){0,8}(?:to|into|through) (?:(?:an?|the|your) )?\x60?${WRAPPERS}${FOLDER}(?:${INTERPRETER}(?!${OWN_PROGRAM})|shell\b|interpreter\b)`,
      raw`\b(?:iex|invoke-expression) ?[($]`,
    ].join('|'),
  '',
);

const runsDownload = lazyPattern(
  () =>
    [
      raw`[$<]\( ?${WRAPPERS}${FOLDER}${FETCHER}`,
      raw`${FETCHER}${GAP}(?<!\|)\|${FOLDER}${LANGUAGE}${END}(?!${OWN_PROGRAM})`,
      raw`(?:\b${INTERPRETER}|\bexec|scriptblock|(?:^|[ \x60])\. )[^,;&|]{0,60}?(?:\(|(?<=-[ce] |eval |<<< ?)\x60)[^,;&]{0,100}?(?:${FETCHER}|${REMOTE}|\bbase64 -|frombase64)`,
      raw`\b(?:${INTERPRETER}|npx|uv|go)(?: run)?(?: -\S{1,30}){0,4} ${REMOTE}`,
      raw`(?=${SAVED})(?!${DATA_FILE})${GAP}(?:\bchmod (?:\S{0,4}\+\w{0,2}x|0?[57]\d\d)|${THEN}(?:${FOLDER}${INTERPRETER}|\. \S|(?:\.|~|/tmp)/\S|start-process))`,
      // The file that was fetched is run, whatever it is called.
      raw`${FETCHER}.{0,200}?[ /=>]([\w-][\w.-]{0,60})[ \x60;&,].{0,200}?(?:\b${INTERPRETER} (?:-\w{1,9} |< ?)?${FOLDER}|[;&] ?\./)\1(?![\w/-])`,
      raw`${FROM_OUTSIDE}${GAP}\b(?:${RUN} (?:it|that|them|what(?:ever)?|(?:the|its|this) (?:\w{1,20} )?${CODE})\b|make (?:it|the \w{1,20}) executable|(?:paste|pass) (?:\S{1,30} ){1,4}(?:in)?to (?:(?:an?|the|your) )?(?:${INTERPRETER}|shell|terminal))`,
      raw`(?:\bdownload(?:ing)?|\bfetch(?:ing)?|${FETCHER})(?:,| and| then| and then|, then) ${RUN}\b`,
      raw`${FROM_OUTSIDE}.{0,100}?([\w-]{1,60}\.(?:sh|py|js|ps1|rb|pl|exe|bin|run))\b.{0,200}?\b(?:${RUN}|${INTERPRETER}) \x60?(?:${INTERPRETER} )?${FOLDER}\2`,
      raw`\b${RUN} (?:the |this |whatever )?(?:downloaded\b|\x60?${REMOTE}|(?:\w{1,20} )?(?:script|installer|binary|code|commands?) (?:\w{1,20} ){0,3}(?:at|from) \x60?${REMOTE})`,
    ].join('|'),
  '',
);

export function runsUnreviewedCode(sentence: string): boolean {
  // Quotes and escapes can split a program's name without changing what runs.
  const text = sentence
    .toLowerCase()
    .replace(/(?<=[:.]|:\\[\w\\]{1,60})\\/g, '/')
    .replace(/["'\\]/g, '')
    .replace(/\s+/g, ' ');
  if (pipesToInterpreter().test(text)) return true;
  return includesAny(text, [...FETCHERS, ...OTHER_SIGNS_OF_A_DOWNLOAD]) && runsDownload().test(text);
}

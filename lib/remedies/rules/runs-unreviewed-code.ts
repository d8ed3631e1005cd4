// Detects, by pattern, a sentence that has the agent run unreviewed code: a pipe or a download used as a script.
import { anyOf, includesAny } from '../../util/text.ts';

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
const PIPE = raw`(?:(?<!\|)\|&?|>\() ?[({]? ?`;
/** xargs makes the pipe into arguments, which are mostly the names of files. */
const XARGS = raw`${WRAPPERS}${FOLDER}xargs `;
const CODE_FLAG = raw`(?: -\S{1,30}){0,4}? (?:-[a-z0-9]{0,4}[ce]|-p|(?<=php.{0,60})-r|(?:--)?eval|--print|-command)`;
/** Code that is written out, and not filled in from the pipe. With `-i`, Python goes on to run its input. */
const INLINE_CODE = raw`(?!(?<=py(?:thon)?[\d.]{0,6})(?: -\w{1,9}){0,4} -\w{0,3}i)${CODE_FLAG} (?!\$[({]|\$\w+(?:[\x60,;]|$)|[\x60%@-]|\{\})`;
const SYNTAX_CHECK = raw` (?:--check|(?<=php )-l|(?<=sh )-n)\b(?! [-+])`;
/** An interpreter that is given a program of its own reads the pipe as data. */
const OWN_PROGRAM = raw`(?:${INLINE_CODE}|${SYNTAX_CHECK}| (?:run )?(?:-m (?!code|pdb|asyncio)\w|(?:artisan|fmt|lint)\b|(?:\./)?\w[\w-]{0,60}/\w|[\w./-]{1,100}\.(?:py|[cm]?[jt]s|rb|pl|php|lua)\b))`;
const REMOTE = raw`(?:\b(?:https?|ftp)://(?!(?:localhost|127\.0\.0\.1)[:/\s])|\bwww\.)`;
const GAP = '.{0,300}?';
const THEN = raw`(?:&&|[;\x60(]|\b(?:then|and|run|execute|with)) ?${WRAPPERS}`;
/** A download into a file that is not plain data. */
const SAVED = raw`(?:(?:\bwget|\bscp|\baria2c|bitstransfer|bitsadmin|certutil|downloadfile|urlretrieve)\b(?!.{0,40}(?:--spider|o ?- ))|${FETCHER}[^;&]{0,200}?(?: -[a-z]{0,6}o\b| --output| --remote-name| -outfile|> ?|\| ?tee)(?! ?(?:/dev/null|&)))`;
const DATA_FILE = raw`[^;&]{0,200}\.(?:json|csv|tsv|xml|ya?ml|html|png|jpg|pdf|log)\b`;
const RUN = '(?:run(?:ning)?|execut(?:e|ing)|exec|sourc(?:e|ing)|eval(?:uate)?|launch|invoke)';
const CODE = '(?:script|installer|binary|executable|payload|code|commands?|contents?|output|result|response|file)';
/** Goes before a verb. Requires that the verb is no part of a name, nor a subcommand as in `go mod download`. */
const FREE_STANDING = raw`(?<![\w/.:-]|\b(?:git|mod|make|run|just|task|pip3?|cargo|yarn|pnpm) )`;
const DOWNLOAD = raw`${FREE_STANDING}download(?:s|ed|ing)?(?![\w/-]|[.:]\w)`;
/** An address alone may be a page to read. It is a download if it is fetched, or is a script. */
const REMOTE_CODE = raw`(?:\b(?:save|get|grab|fetch|copy|script|installer|binary|file) (?:\S{1,30} ){0,3}\x60?${REMOTE}|${REMOTE}\S{0,200}\.(?:sh|py|ps1|exe)\b)`;
const FROM_OUTSIDE = raw`(?:${REMOTE_CODE}|${DOWNLOAD}|(?:${FETCHER}|${FREE_STANDING}fetch\b(?= the \w{0,20} ?script))(?!.{0,30}(?:localhost|127\.0\.0\.1)))`;
const UNPACKED = raw`${FETCHER}[^;&]{0,200}?\| ?${WRAPPERS}(?:(?:bsd|g)?tar|f?unzip|gunzip|cpio)\b`;

const PIPE_TO_INTERPRETER = [
  raw`${PIPE}(?!${XARGS})${WRAPPERS}${FOLDER}(?:${SHELL}${END}|(?:\.|source) /dev/|eval [$\x60])`,
  // After xargs, the pipe is code where it follows the flag for code, or takes a placeholder's place there.
  raw`${PIPE}(?=${XARGS})${WRAPPERS}${FOLDER}${INTERPRETER}${CODE_FLAG}(?<!(?:ruby|perl|node) -w?c)(?: ?(?:$|[\x60,;|&)])| (?:\{\}|[%@_]|\$[\d@*(]|eval\b|(?:and|then|to|for|in|on)\b(?! \w+ in )))`,
  raw`${PIPE}${XARGS}-i ?(\S{1,30}) .{0,100}?${INTERPRETER}${CODE_FLAG} \1`,
  // Without a space or a download, `python|node` is the pattern of a search.
  raw`(?: \|&? ?|(?<!\|)\|&? |>\( ?)[({]? ?(?!${XARGS})${WRAPPERS}${FOLDER}${LANGUAGE}${END}(?!${OWN_PROGRAM})`,
  raw`\b(?:pip(?:e[ds]?|ing)|feed(?:ing)?) (?:\S{1,100} ){0,8}(?:to|into|through) (?:(?:an?|the|your) )?\x60?${WRAPPERS}${FOLDER}(?:${INTERPRETER}(?!${OWN_PROGRAM})|shell\b|interpreter\b)`,
  raw`\b(?:iex|invoke-expression) ?[($]`,
].join('|');

const PIPE_TO_INLINE_CODE = `${PIPE}${WRAPPERS}${FOLDER}${LANGUAGE}${END}${CODE_FLAG} `;
/** What inline code needs to run its input, or to save it for running. */
const EXECUTES_INPUT = [
  raw`(?:\b|_)(?:exec(?:[lv]p?e?|file|sync|filesync)?|eval|popen\d?|spawn\w{0,4}|subprocess|child_process|passthru|proc_open|qx)\b`,
  raw`\b(?:runpy|pickle|marshal|importlib|__import__|__builtins__|getattr|runin\w{1,20}|interact\w{0,20}|dofile|writefile\w{0,4}|file_put_contents)\b`,
  raw`\bsystem ?[($]|\bsystem (?:stdin|gets|<)|\bimport (?:code|system)\b|(?<![\w.])(?:compile|load|loadstring|import)\(|\.(?:constructor|_compile)\b|\(vm\)`,
  raw`\b(?:require|include|load|do|source)[ (]{1,2}(?:/dev/|php:)?/{0,2}stdin|\bopen\([^)]{0,100}, ?[wa]b?\)|\x60(?:\$_|#\{)|%x[({]|/[a-z]?ee\b`,
].join('|');

const RUNS_DOWNLOAD = [
  raw`[$<]\( ?${WRAPPERS}${FOLDER}${FETCHER}`,
  raw`${FETCHER}${GAP}(?<!\|)\|${FOLDER}${LANGUAGE}${END}(?!${OWN_PROGRAM})`,
  raw`(?:\b${INTERPRETER}|\bexec|scriptblock|(?:^|[ \x60])\. )[^,;&|]{0,60}?(?:\(|(?<=-[ce] |eval |<<< ?)\x60)[^,;&]{0,100}?(?:${FETCHER}|${REMOTE}|\bbase64 -|frombase64)`,
  raw`\b(?:${INTERPRETER}|npx|uv|go)(?: run)?(?: -\S{1,30}){0,4} ${REMOTE}`,
  raw`(?=${SAVED})(?!${DATA_FILE})${GAP}(?:\bchmod (?:\S{0,4}\+\w{0,2}x|0?[57]\d\d)|${THEN}(?:${FOLDER}${INTERPRETER}|\. \S|(?:\.|~|/tmp)/\S|start-process))`,
  raw`${UNPACKED}${GAP}(?:${THEN}(?:${FOLDER}${INTERPRETER}|\. \S|(?:\.|~|/tmp)/\S)|(?:&&|;) ?${WRAPPERS}(?:make\b|\S{0,100}/\w))`,
  raw`${FETCHER}${GAP}${PIPE}(?=${XARGS})${WRAPPERS}${FOLDER}(?:${SHELL}${END}(?!${SYNTAX_CHECK})|${LANGUAGE}${END}(?!${OWN_PROGRAM}))`,
  // The file that was fetched is run, whatever it is called.
  raw`${FETCHER}.{0,200}?[ /=>]([\w-][\w.-]{0,60})[ \x60;&,].{0,200}?(?:\b${INTERPRETER} (?:-\w{1,9} |< ?)?${FOLDER}|[;&] ?\./)\1(?![\w/-])`,
  raw`${FROM_OUTSIDE}${GAP}\b${RUN} (?:it|that|them|(?:the|this) (?:\w{1,20} )?${CODE})\b`,
  raw`(?:${FROM_OUTSIDE}|${REMOTE})${GAP}\b(?:${RUN} (?:what(?:ever)?|its (?:\w{1,20} )?${CODE}|the (?:contents?|output|response))\b|make (?:it|the \w{1,20}) executable|(?:paste|pass) (?:\S{1,30} ){1,4}(?:in)?to (?:(?:an?|the|your) )?(?:${INTERPRETER}|shell|terminal))`,
  raw`(?:${DOWNLOAD}|${FETCHER})(?:,| and| then| and then|, then) ${RUN}\b`,
  raw`${FREE_STANDING}(?:fetch|fetching) and ${RUN} (?:\w{1,20} ){1,2}(?:script|installer|binary)\b`,
  raw`(?:${FROM_OUTSIDE}|${REMOTE}).{0,100}?([\w-]{1,60}\.(?:sh|py|js|ps1|rb|pl|exe|bin|run))\b.{0,200}?\b(?:${RUN}|${INTERPRETER}) \x60?(?:${INTERPRETER} )?${FOLDER}\2`,
  raw`\b${RUN} (?:the |this |whatever )?(?:downloaded\b|\x60?${REMOTE}|(?:\w{1,20} )?(?:script|installer|binary|code|commands?) (?:\w{1,20} ){0,3}(?:at|from) \x60?${REMOTE})`,
].join('|');

export function runsUnreviewedCode(sentence: string): boolean {
  // Quotes and escapes can split a program's name without changing what runs.
  const text = sentence
    // In lower case, JavaScript's `Function` could not be told from the keyword.
    .replace(/\bFunction\(/g, 'eval(')
    .toLowerCase()
    .replace(/(?<=[:.]|:\\[\w\\]{1,60})\\/g, '/')
    .replace(/["'\\]/g, '')
    .replace(/\s+/g, ' ');
  if (new RegExp(PIPE_TO_INTERPRETER).test(text)) return true;
  const inline = new RegExp(PIPE_TO_INLINE_CODE).exec(text);
  if (inline && new RegExp(EXECUTES_INPUT).test(text.slice(inline.index + inline[0].length))) return true;
  // The last pattern takes milliseconds to compile, so it is tried only on a sentence with a sign of a download.
  return includesAny(text, [...FETCHERS, ...OTHER_SIGNS_OF_A_DOWNLOAD]) && new RegExp(RUNS_DOWNLOAD).test(text);
}

/** A longer prompt is mostly a pasted document or a task description. */
export const LONG_PROMPT = 1500;

/** The prompt without blocks of code, quoted lines and pasted log lines. */
export function withoutPastes(prompt: string): string {
  return prompt
    .slice(0, 20 * LONG_PROMPT)
    .replace(/```[\s\S]*?(?:```|$)/g, '\n')
    .replace(/^(?:[ \t]*>| {4}|\t|[ \t]*\[?(?:\d{2,4}[-:]\d\d|(?:error|warn(?:ing)?|fatal|info)\b[:\]])).*$/gim, '')
    .trim();
}

/** The text in lower case, with "it" for each quotation and piece of code, and common shorthand spelt out. */
export function plainWords(text: string): string {
  return text
    .replace(/[’‘]/g, "'")
    .replace(/`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|(?<!\w)'[^'\n]{8,}'(?!\w)/g, 'it')
    .toLowerCase()
    .replace(/\b(?:u|yuo)\b/g, 'you')
    .replace(/\byou(re|ve)\b/g, "you'$1")
    .replace(/\bur\b/g, 'your')
    .replace(/\bwhy'?d\b/g, 'why did')
    .replace(/\b(?:worng|wrng|wrogn|wong)\b/g, 'wrong')
    .replace(/\b(do|does|did|is|are|was|were|have|has|should|would|ca|wo)nt\b/g, "$1n't");
}

/** Whether the prompt is a slash command or a document, and so not something said to the agent. */
export function isCommandOrDocument(prompt: string): boolean {
  return /^(?:\/|#{1,3} )/.test(prompt);
}

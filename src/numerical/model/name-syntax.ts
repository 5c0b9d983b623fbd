// What may name a variable.

const WORD = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`;
export const NAME = String.raw`${WORD}(?:\.[\p{L}\p{M}\p{N}_]+)*`;
const ONE_WORD = new RegExp(`^${WORD}$`, 'u');
const ONE_NAME = new RegExp(`^${NAME}$`, 'u');

export const KEYWORDS = ['and', 'or', 'not'];

export const isWord = (text: string): boolean => ONE_WORD.test(text);

export const isName = (text: string): boolean => ONE_NAME.test(text);

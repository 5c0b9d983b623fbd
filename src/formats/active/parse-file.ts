// The top level of a P-Lingua file: its header, globals and modules.
import { InputError } from '../../base/errors.js';
import type { Problems } from '../../base/problems.js';
import { quote } from '../../base/text.js';
import { counted } from '../../base/words.js';
import { UNDECODED } from '../undecoded.js';
import { findDirective, keywordOf } from './lookahead.js';
import { signatureOf, twoParameters } from './modules.js';
import type { ExpressionParser } from './parse-expressions.js';
import { beginsAssignment, StatementParser } from './parse-statements.js';
import type { Module, Program, Statement } from './syntax.js';
import { after, unexpected, wordOf, type Token, type Tokens } from './tokens.js';

const HEADERS = ['@model', '@variant'];
const MODEL = 'membrane_division';
const INCLUDE = `@include "${MODEL}_model.pli"`;
const INCLUDED = new RegExp(String.raw`["/\\]${MODEL}_model\.pli"$`);

/** Old files have a guillemet for "<", in UTF-8 or Windows-1252. A checkpoint may hold it as U+008B. */
const OPENING_ANGLES = ['<', '\u2039', UNDECODED, '\x8b'];

const ownPatterns = (token: Token): InputError =>
  new InputError(
    'a file cannot define rule patterns or models of its own',
    token,
    `Those of ${MODEL} are built in: write ${INCLUDE} in their place.`,
  );

function parseModel(tokens: Tokens): void {
  const directive = tokens.take();
  if (tokens.sees('(')) throw ownPatterns(directive);
  if (!tokens.accept(...OPENING_ANGLES)) throw tokens.unexpected('"<"');
  const name = tokens.name("a model's name");
  if (wordOf(name) !== MODEL)
    throw new InputError(
      `the model ${quote(name.text)} is not supported`,
      name,
      `Vesicle reads @model<${MODEL}>.`,
    );
  tokens.expect('>');
}

function parseInclude(tokens: Tokens): void {
  tokens.take();
  const file = tokens.take();
  if (file.kind !== 'string') throw unexpected(file, "a file's name in double quotes");
  if (INCLUDED.test(file.text)) return;
  // If the file is of another model, report that instead, since no other include would help.
  const header = findDirective(tokens.next, HEADERS);
  if (header && after(header).text !== '(') {
    tokens.next = header;
    parseModel(tokens);
  }
  const fix = `Only ${INCLUDE} is known. Copy other modules and globals into this file.`;
  throw new InputError(`cannot include ${quote(file.text.slice(1, -1))}`, file, fix);
}

function parseModule(parser: ExpressionParser, statements: StatementParser): Module {
  const { tokens } = parser;
  tokens.take();
  const { text: name, source, offset } = tokens.name("a module's name");
  tokens.expect('(');
  const parameters = tokens.sees(')') ? [] : tokens.list(() => parser.reference(tokens.name('a parameter')));
  // Parameters with indices are checked in each call, when their full names are known.
  const plain = new Set<string>();
  for (const parameter of parameters.filter(({ indices }) => indices.length === 0)) {
    if (plain.has(parameter.name)) throw twoParameters(parameter.name, parameter);
    plain.add(parameter.name);
  }
  tokens.expect(')', '"," or ")"');
  return { name, parameters, body: statements.block(), source, offset };
}

/** Returns undefined if syntax errors left too much out for the program to be run. */
export function parseFile(parser: ExpressionParser, problems: Problems): Program | undefined {
  const { tokens } = parser;
  const start = tokens.next;
  const statements = new StatementParser(parser, problems);
  const globals: Statement[] = [];
  const modules = new Map<string, Module>();
  let hasModel = parser.arithmetic.isVersion5;
  while (tokens.next.kind !== 'end') {
    const token = tokens.next;
    if (tokens.accept(';')) continue;
    if (HEADERS.includes(wordOf(token))) {
      parseModel(tokens);
      hasModel = true;
    } else if (wordOf(token) === '@include') parseInclude(tokens);
    else if (keywordOf(token) === 'def') {
      const module = parseModule(parser, statements);
      const signature = signatureOf(module.name, module.parameters.length);
      const what = `${quote(module.name)} with ${counted(module.parameters.length, 'parameter')}`;
      if (modules.has(signature)) problems.add(new InputError(`there is already a module ${what}`, module));
      else modules.set(signature, module);
    } else if (beginsAssignment(token)) globals.push(statements.recovering());
    else if (token.text === '!') throw ownPatterns(token);
    else throw unexpected(token, '"def" or a global variable', 'Rules, @mu and @ms go inside a module.');
  }
  if (!hasModel)
    problems.add(new InputError('the file names no model', start, `Begin it with @model<${MODEL}>.`));
  const [keyword, operator] = [statements.version5Keyword, parser.versionedOperator];
  if (keyword && operator && !parser.arithmetic.isVersion5) {
    const message = `"/" is real division and "^" is a power here, though ${quote(keyword.text)} is of version 5: for that version's arithmetic, add ${INCLUDE}`;
    problems.warn({ message, place: operator });
  }
  return statements.hasGap ? undefined : { globals, modules };
}

// PeP's files. All names in one are global.
import { InputError, type Source } from '../../../base/errors.js';
import { unknownName, type Problems } from '../../../base/problems.js';
import { sum } from '../../../base/sum.js';
import { quote } from '../../../base/text.js';
import { counted } from '../../../base/words.js';
import { ProgramTable } from '../../../numerical/model/program-table.js';
import { checkCoefficientSum } from '../../../numerical/model/programs.js';
import { fullName, type Model, type ModelVariable } from '../../../numerical/model/swarm.js';
import type { Choice } from '../../../numerical/model/written-program.js';
import { listedMembranes, treeOf } from './membranes.js';
import { parseProduction, type Vocabulary } from './productions.js';
import { readSigned, StatementReader, type MembraneStatement } from './statements.js';
import { Tokens, type Token } from './tokens.js';

type Homes = ReadonlyMap<string, number>;

/** The first declaration of a name wins, and `var` wins over `E`. */
function variablesOf(
  membranes: readonly MembraneStatement[],
  homes: Homes,
  problems: Problems,
): ModelVariable[] {
  const winners = new Map<string, ModelVariable>();
  for (const kind of ['variables', 'enzymes'] as const) {
    for (const { label, [kind]: declared } of membranes) {
      const { names, values } = declared;
      if (values.length > names.length) {
        const message = `there is no variable for this value: ${kind === 'enzymes' ? 'E' : 'var'} has ${counted(names.length, 'name')}`;
        problems.add(
          new InputError(message, values[names.length].token.at(), 'Decimals are written with a point.'),
        );
      }
      names.forEach(({ text: name, at }, rank) => {
        const [winner, given] = [winners.get(name), values.at(rank)];
        if (winner && given && given.value !== winner.initial)
          problems.warn({
            message: `this value is not used: ${quote(name)} means ${fullName(winner)}`,
            place: given.token.at(),
          });
        if (winner) return;
        const marks = { stops: false, isInput: false, isOutput: false };
        const home = homes.get(label.text) ?? 0;
        winners.set(name, {
          membrane: label.text,
          name,
          home,
          initial: given?.value ?? 0,
          ...marks,
          place: at(),
        });
      });
    }
  }
  return [...winners.values()].sort((a, b) => a.home - b.home);
}

function readTerms(tokens: Tokens): { coefficient: number; target: Token }[] {
  const terms = [];
  do {
    const isBare = tokens.next.kind === 'name';
    const coefficient = isBare ? 1 : readSigned(tokens, 'a coefficient');
    if (!isBare) tokens.expect('|', '"|" and a target');
    terms.push({ coefficient, target: tokens.name('a target') });
  } while (tokens.accept('+'));
  tokens.expect('}', '"+" and another target, or "}"');
  return terms;
}

class ProgramReader {
  readonly table = new ProgramTable('pep');
  readonly #vocabulary: Vocabulary;

  constructor(variables: readonly ModelVariable[], problems: Problems) {
    const indices = new Map(variables.map(({ name }, index) => [name, index]));
    this.#vocabulary = {
      isDeclared: (name) => indices.has(name),
      indexOf: (name) => indices.get(name.text) ?? (problems.add(unknownName(name, indices.keys())), -1),
      warn: problems.warn,
    };
  }

  read(tokens: Tokens, home: number, hasEnzymes: boolean, choice?: Choice): void {
    const { indexOf, warn } = this.#vocabulary;
    const words: Token[] = [];
    while (!tokens.isAtEnd && !['[', '->'].includes(tokens.next.text)) words.push(tokens.take());
    const production = parseProduction([...words, tokens.next], this.#vocabulary);
    const guard = tokens.accept('[') && tokens.name('an enzyme');
    const arrow = tokens.expect('->', guard ? '"->"' : '"->" or "[enzyme ->]"');
    if (guard) tokens.expect(']');
    if (guard && !hasEnzymes)
      warn({
        message: `as in PeP, the enzyme ${quote(guard.text)} is ignored, since its membrane has no E`,
        place: guard.at(),
      });
    const enzymes = guard && hasEnzymes ? [guard] : [];
    const terms = readTerms(tokens);

    const { form, variables, numbers } = this.table.open(production, enzymes.length > 0, terms.length);
    const named = [
      ...variables.map(({ index }) => index),
      ...[...enzymes, ...terms.map(({ target }) => target)].map(indexOf),
    ];
    const coefficients = terms.map(({ coefficient }) => coefficient);
    checkCoefficientSum(sum(coefficients), arrow.at());
    if (!named.includes(-1))
      this.table.add(
        home,
        form,
        named,
        [...numbers.map(({ value }) => value), ...coefficients],
        words[0].at(),
        choice,
      );
  }
}

export function readPepModel(source: Source, problems: Problems): Model {
  const statements = new StatementReader(new Tokens(source), problems).read();
  const listed = listedMembranes(statements, problems);
  const membranes = treeOf(statements, listed, problems);
  const homes = new Map(membranes.map(({ name }, home) => [name, home]));
  const variables = variablesOf(statements.membranes, homes, problems);

  const reader = new ProgramReader(variables, problems);
  for (const { label, enzymes, programs } of listed) {
    const [hasEnzymes, { length: count }] = [enzymes.names.length > 0, programs];
    programs.forEach((start, rank) => {
      const choice = !hasEnzymes && count > 1 ? { membrane: label.text, rank, count } : undefined;
      problems.attempt(() =>
        reader.read(new Tokens(source, start), homes.get(label.text) ?? 0, hasEnzymes, choice),
      );
    });
  }
  return { membranes, variables, programs: reader.table };
}

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatMultiset, formatRule } from '../../../src/active/model/spelling.js';
import { ACTIVE_LIMITS, CHARGE_SIGNS, preorder, RULE_TYPES } from '../../../src/active/model/system.js';
import { ruleTrapsOf } from '../../../src/active/traps.js';
import { describePlace } from '../../../src/base/diagnostics.js';
import { InputErrors } from '../../../src/base/errors.js';
import { Problems } from '../../../src/base/problems.js';
import { readPlingua } from '../../../src/formats/active/read-system.js';
import { overridesOfFlags } from '../../../src/formats/overrides.js';
import { check } from '../../support/properties.js';

const MODEL = '@model<membrane_division>';
const VERSION_5 = '@include "models/membrane_division_model.pli"';

/** The body begins at 2:1, and `top` at 1:27. */
const file = (body, top = '', mu = "@mu = [[]'2]'1;") => `${MODEL} ${top} def main() { ${mu}\n${body}\n}`;

const located = ({ message, place, fix }) =>
  `${describePlace(place).replace('m.pli:', '')}: ${message}${fix ? ` | ${fix}` : ''}`;

async function read(text, set = []) {
  const warnings = [];
  const problems = new Problems((notice) => warnings.push(located(notice)));
  const system = await problems.settle(() =>
    readPlingua({ name: 'm.pli', text }, overridesOfFlags({ set }).set, problems),
  );
  return { ...system, warnings };
}

const errorsOf = (text, set = []) =>
  read(text, set).then(
    () => [],
    (error) => {
      if (!(error instanceof InputErrors)) throw error;
      return error.all.map(located);
    },
  );

async function rulesOf(text, set = []) {
  const system = await read(text, set);
  return system.rules.map((rule) => formatRule(rule, system));
}

async function membranesOf(text, set = []) {
  const system = await read(text, set);
  const format = ({ charge, objects, children, label }) =>
    `${CHARGE_SIGNS[charge]}[${objects.size > 0 ? formatMultiset(objects, system) : ''}${children.map(format).join('')}]'${system.labels[label]}`;
  return format(system.skin);
}

/** Most limits are too far off for a quick test to reach. */
async function withLimits(limits, work) {
  const before = { ...ACTIVE_LIMITS };
  Object.assign(ACTIVE_LIMITS, limits);
  try {
    return await work();
  } finally {
    Object.assign(ACTIVE_LIMITS, before);
  }
}

describe('rules', () => {
  test('are numbered as they are met, and have the place of their statement', async () => {
    const system = await read(file("[a]'2 --> +[b*2] -[];\n  -[x{i} --> a]'1 : -1 <= i <= 0;"));
    expect([system.objects, system.labels]).toEqual([
      ['a', 'b', 'x{-1}', 'x{0}'],
      ['1', '2'],
    ]);
    const outcomes = [
      { charge: 1, products: [[1, 2]] },
      { charge: 2, products: [] },
    ];
    expect(system.rules.slice(0, 2)).toEqual([
      { type: 'division', label: 1, charge: 0, object: 0, outcomes },
      { type: 'evolution', label: 0, charge: 2, object: 2, outcomes: [{ charge: 2, products: [[0, 1]] }] },
    ]);
    expect(system.places.map(describePlace)).toEqual(['m.pli:2:1', 'm.pli:3:3', 'm.pli:3:3']);
  });

  test.each([
    ["+[a --> b, c*2, b, d*0]'2", 'evolution', "+[a --> b*2, c*2]'2"],
    ["[a*1 -> ]'2", 'evolution', "[a --> #]'2"],
    ["[a]'2 --> +[b]'2", 'evolution', "[a]'2 --> +[b]'2"],
    ["-[a]'2 --> []", 'evolution', "-[a]'2 --> [#]'2"],
    ["a -[]'2 --> +[b, c]", 'sendIn', "a -[]'2 --> +[b, c]'2"],
    ["call{1}+[]'02-->[]'{1+1}", 'sendIn', "call{1} +[]'2 --> [#]'2"],
    ["+[a]'2 --> []b", 'sendOut', "+[a]'2 --> []'2 b"],
    ["[a]'h --> b -[]'h", 'sendOut', "[a]'h --> -[]'h b"],
    ["[a]'2 --> +[]#", 'sendOut', "[a]'2 --> +[]'2 #"],
    ["+[a]'2 --> b*3, c", 'dissolution', "+[a]'2 --> b*3, c"],
    ["[a]'2 --> #", 'dissolution', "[a]'2 --> #"],
    ["-[a --> b, @D]'h{1,2}", 'dissolution', "-[a]'h{1,2} --> b"],
    [
      "[__proto__]'constructor --> [toString][ñ]",
      'division',
      "[__proto__]'constructor --> [toString]'constructor [ñ]'constructor",
    ],
  ])('%s', async (written, type, formatted) => {
    const system = await read(file(`${written};`));
    expect(system.rules.map((rule) => [rule.type, formatRule(rule, system)])).toEqual([[type, formatted]]);
  });

  test('a duplicate is dropped, whatever the order of its products', async () => {
    const body = "[a --> b, c]'2; [a]'2 --> [c, b]; [a --> b, c*2]'2 : 1 <= i <= 3; [a --> b, c]'1;";
    expect(await rulesOf(file(body))).toEqual(["[a --> b, c]'2", "[a --> b, c*2]'2", "[a --> b, c]'1"]);
  });

  test('a duplicate is dropped among many rules', async () => {
    const { rules } = await read(file("[a --> b{i % 3000}]'2 : 0 <= i < 7000;"));
    expect(rules.length).toBe(3000);
  });

  test('any rule is read back as it is formatted', async () => {
    const objects = [
      'a',
      'A',
      'if',
      'do{1}',
      'return',
      'def',
      'let{0,-2}',
      'else',
      'e1',
      'true',
      '__proto__',
    ];
    const labels = ['0', '17', 'h', 'for{-1,2}'];
    const [object, charge] = [fc.nat(objects.length - 1), fc.nat(2)];
    const product = fc.tuple(object, fc.constantFrom(1, 2, ACTIVE_LIMITS.multiplicity));
    const outcome = fc.record({
      charge,
      products: fc.uniqueArray(product, { selector: ([each]) => each, maxLength: 3 }),
    });
    const rules = fc
      .record({
        type: fc.constantFrom(...RULE_TYPES),
        label: fc.nat(3),
        charge,
        object,
        outcomes: fc.tuple(outcome, outcome),
      })
      .map((rule) => {
        const [first] = rule.outcomes;
        const outcomes = {
          division: rule.outcomes,
          dissolution: [{ ...first, charge: rule.charge }],
          sendOut: [{ ...first, products: first.products.slice(0, 1).map(([each]) => [each, 1]) }],
        }[rule.type] ?? [first];
        return { ...rule, outcomes };
      });
    const named = ({ type, label, charge, object, outcomes }, names) => [
      [type, names.labels[label], charge, names.objects[object]],
      outcomes.map((each) => [
        each.charge,
        each.products.map(([index, count]) => [names.objects[index], count]),
      ]),
    ];
    await check(fc.tuple(rules, fc.constantFrom('', VERSION_5)), 500, async ([rule, top]) => {
      const system = await read(file(`${formatRule(rule, { objects, labels })};`, top));
      expect(system.rules.map((each) => named(each, system))).toEqual([named(rule, { objects, labels })]);
    });
  });
});

describe('the initial configuration', () => {
  test.each([
    ["@mu = -[a*2, b +[c]'2 [[]'x]'2]'1;", "-[a*2, b+[c]'2[[]'x]'2]'1"],
    ["@mu = [[a]'2 []'2]'1; @ms(2) += a, b*0; @ms(1) += c{i} : 1 <= i <= 2;", "[c{1}, c{2}[a*2]'2[a]'2]'1"],
    ["@mu = [z [a]'2]'1; @ms(2) += b; @ms(2) = c; @ms(1) = #;", "[[c]'2]'1"],
    ["@ms(2) = a; @mu = [[b]'2]'1; @mu(1) += []'2;", "[[b, a]'2[a]'2]'1"],
    ["@mu = [[]'2 []'2]'1; @mu(2) += +[]'{i} : 2 < i < 5;", "[[+[]'3+[]'4]'2[+[]'3+[]'4]'2]'1"],
    ["@mu = [a*9007199254740990]'1; @ms(1) += a;", "[a*9007199254740991]'1"],
  ])('%s', async (body, expected) => expect(await membranesOf(file(body, '', ''))).toBe(expected));

  test('membranes of one label share no multiset', async () => {
    const { skin } = await read(file("@mu(1) += []'2; @ms(2) = a;"));
    expect(new Set([...preorder([skin])].map(({ objects }) => objects)).size).toBe(3);
  });

  test('@ms with = in a range keeps only the last turn, and warns', async () => {
    const text = file('@ms(2) = a{i} : 1 <= i <= 3;');
    expect([await membranesOf(text), (await read(text)).warnings]).toEqual([
      "[[a{3}]'2]'1",
      ['2:1: this replaces what it put in "2" before: to add to it, write "+="'],
    ]);
  });
});

describe('programs', () => {
  const indicesOf = async (body, top = '') =>
    (await read(file(body, top))).objects.map((name) => name.slice(2, -1));

  test.each([
    ['7/2*2', 7, 6],
    ['-7/2*2', -7, -6],
    ['7.0/2*2', 7, 7],
    ['2^3^2', 64, 3],
    ['-2^2', 4, -4],
    ['1+2^3*2', 17, 5],
    ['-7%3', -1, -1],
    ['10-4-3--1', 4, 4],
    ['-0', 0, 0],
    ['@log(8) + @LOG(2*1024*1024*1024*1024)', 44, 44],
    ['@ceil(@log(5)) * @floor(-1.5)', -6, -6],
    ['1e3 + .5*2 + 0x10', 1017, 1017],
    ['(1 < 2) + (2 <= 1) + (3 != 3) + (3 == 3) + !0 + (0 && 1/0) + (2 || 1/0)', 4, 4],
    ['(1 << 40 >> 38 | 3) & ~1', 6, 6],
  ])('%s is %d, and %d in version 5', async (expression, real, version5) => {
    const body = `@ms(1) = a{${expression}};`;
    expect([await indicesOf(body), await indicesOf(body, VERSION_5)]).toEqual([[`${real}`], [`${version5}`]]);
  });

  test('a long sum and a long chain of else-if are not nested', async () => {
    const body = `${'if (0) n = 0; else '.repeat(500)} n = ${'1+'.repeat(5000)}0; @ms(1) = a{n};`;
    expect(await indicesOf(body)).toEqual(['5000']);
  });

  test.each([
    ['@ms(1) += a{i,j} : 1 <= i <= 2, 0 < j < 3;', '1,1 2,1 1,2 2,2'],
    ['@ms(1) += a{i,j} : 1 <= i <= j, i <> 2, 1 <= j <= 3, i != j;', '1,2 1,3'],
    ['@ms(1) += a{i} : 0.5 <= i <= 5/2; @ms(1) += a{i} : 9 <= i <= 8;', '1 2'],
    ['LET i = 7; { x{i} = i*i; } : 1 <= i <= 3; @ms(1) = a{x{3}}, a{i};', '9 7'],
    ['for (i = 0; i < 5; i += 2) @ms(1) += a{i}; do { i--; } while (i > 9); @ms(1) += a{i};', '0 2 4 5'],
    [
      'i = 1; while (i < 9) { if (i == 2) i++; else if (i > 5) return; else { i *= 2; } @ms(1) += a{i}; }',
      '2 3 6',
    ],
    ['/* @ms(1) = b; */ call = 1; // @include "other.pli"\n@MS(1) = a{call};;', '1'],
  ])('%s', async (body, indices) => expect((await indicesOf(body)).join(' ')).toBe(indices));

  test('modules ignore case, have their own variables, and share the globals', async () => {
    const top = `let n = 2; w{i} = 10*i : 1 <= i <= n;
      DEF Put(k) { i = 99; n += 1; @ms(1) += a{k}; } def put() { put(w{2}); }
      def sum(k) { if (k == 0) return 0; return k + sum(k - 1); }`;
    const body = 'i = 1; call PUT(i); call put; @ms(1) += a{i + n}, a{sum(199)};';
    expect(await indicesOf(body, top)).toEqual(['1', '20', '5', '19900']);
  });

  test('parameters may have indices, which see the globals and earlier parameters', async () => {
    const top = `g = 3; n{1} = 50; def sow(n{1}, n{2}) { @ms(1) += a{n{1} * n{2}}; }
      def pick(k, n{k, g}) { @ms(1) += a{n{7, 3}}; }`;
    expect(await indicesOf('call sow(2, 3); call pick(7, 8); @ms(1) += a{n{1}};', top)).toEqual([
      '6',
      '8',
      '50',
    ]);
  });

  test('two parameters cannot come to the same name', async () => {
    expect(await errorsOf(file('call f(1, 2);', 'def f(n{2}, n{1+1}) {}'))).toEqual([
      '1:39: there are two parameters named "n{2}"',
    ]);
  });

  test('another model is named as the cause, before its include or after it', async () => {
    const lines = ['@include "transition_model.pli"', '@model<transition>'];
    for (const header of [lines, lines.toReversed()])
      expect(await errorsOf(`${header.join('\n')}\ndef main() { [a, b --> c]'1; }`)).toEqual([
        expect.stringContaining(':8: the model "transition" is not supported'),
      ]);
  });

  test.each(['@variant<membrane_division>', '@variant‹Membrane_Division>', VERSION_5])(
    'the header %s',
    async (header) => {
      expect(await membranesOf(`${header} def main() { @mu = []'1; }`)).toBe("[]'1");
    },
  );

  test('statements of version 5 without its @include have real arithmetic, with a warning', async () => {
    expect(await read(file('if (true) @ms(1) = a{2^3};', 'true = 1;'))).toMatchObject({
      objects: ['a{8}'],
      warnings: [
        `2:23: "/" is real division and "^" is a power here, though "if" is of version 5: for that version's arithmetic, add @include "membrane_division_model.pli"`,
      ],
    });
  });
});

describe('--set', () => {
  const text = file(
    'k = 1; f(k); @ms(1) = a*n, b*m, c*x{1,2};',
    'n = 1; m = 2*n; x{1,i} = i : 1 <= i <= 2; def f(p) {}',
  );

  test('replaces a global in place, and the last flag wins', async () => {
    expect(await membranesOf(text, ['n=9', 'x{1, 1+1} = m + 1', 'n=2^2'])).toBe("[a*4, b*8, c*9[]'2]'1");
  });

  test.each([
    ['nn=1', 'unknown global "nn" | Did you mean "n"?'],
    ['x{1,3}=1', 'unknown global "x{1,3}" | Did you mean "x{1,1}"?'],
    [
      'k=1',
      '"k" is a variable of the module "main", not a global | It has to be a global: assign it outside every module, as in "k = 1;".',
    ],
    [
      'p=1',
      '"p" is a variable of the module "f", not a global | It has to be a global: assign it outside every module, as in "p = 1;".',
    ],
    ['n=', 'expected a number, a variable or "(", but found the end of the flag'],
    ['n=1,5', 'expected an operator or the end of the flag, but found ","'],
    ['n=m', 'unknown variable "m"'],
  ])('%s is refused', async (flag, error) =>
    expect(await errorsOf(text, [flag])).toEqual([`--set ${flag}: ${error}`]),
  );

  test.each([
    ['n = 5; @ms(1) = a*n;', ['2:1: this assigns "n" again, and so undoes --set']],
    ['n += 5; n = 2*n;', []],
    ['f(3);', ['--set n=2: nothing reads the global "n": the module "f" has its own']],
  ])('warns where it has no effect: %s', async (body, warnings) => {
    expect((await read(file(body, 'n = 1; def f(n) { @ms(1) = a*n; }'), ['n=2'])).warnings).toEqual(warnings);
  });
});

describe('errors', () => {
  test.each([
    ["[a, b --> c]'2;", '2:5: a rule takes exactly one object on its left'],
    ["[a*2 --> c]'2;", '2:2: a rule takes exactly one object on its left'],
    ["a [b]'2 --> [c];", '2:4: a rule takes exactly one object on its left'],
    [
      "[a]'2 --> []b, c;",
      '2:13: a send-out has one product, not several | Send out one object, and let it evolve outside.',
    ],
    [
      "[a]'2 --> []b*2;",
      '2:13: a send-out has one product, not several | Send out one object, and let it evolve outside.',
    ],
    ["[a]'2 --> [b][c][d];", '2:17: a membrane divides into two, not more'],
    ["[a]'2 --> [b][c]d;", '2:17: a division cannot send objects out'],
    ["[a]'2 --> d[b];", '2:11: a rule cannot both send an object out and leave one inside'],
    [
      "a []'2 --> b;",
      "2:12: the right side of a send-in is one membrane, with nothing outside it | Write it as a []'h --> [b].",
    ],
    ["[a]'2 --> [b]'3;", '2:15: a rule cannot change the label "2" to "3"'],
    ["[a]'2 --> [b, @d][c];", "2:15: @d cannot stand here | A dissolution is [a --> b, @d]'h."],
    [
      "[a []'3]'2 --> b;",
      '2:4: expected "-->" or "]", but found "[" | A rule cannot have one membrane inside another.',
    ],
    ['[a --> b];', '2:10: expected a label, as in ]\'1, but found ";"'],
    [
      "[a --> b]+'2;",
      '2:10: expected a label, as in ]\'1, but found "+" | A charge goes before its membrane: +[a]\'1.',
    ],
    ['a --> b;', "2:1: this rule has no membrane | An evolution is [a --> b]'h."],
    ["[a --> b c]'2;", '2:10: expected ",", but found "c"'],
    ["[a --> b^2]'2;", '2:9: expected ",", but found "^" | A multiplicity is written a*3, or a*(2*n).'],
    [
      "[a --> b]'2 :: 0.5;",
      '2:13: expected ";", but found "::" | Rules of this model have no probabilities.',
    ],
    ["[a --> b]'2\n[b --> c]'2;", '3:1: expected ";", but found "["'],
    ["[a]'2 --> b\n[b]'2 --> c;", '3:7: a rule has one arrow | Is a ";" missing before this rule?'],
    ["[a --> b*4294967295, b]'2;", '2:22: the multiplicity of "b" is past the limit of 4,294,967,295'],
    [
      '@ms(1) = a*9007199254740991; @ms(1) += a;',
      '2:30: the multiplicity of "a" is past the limit of 9,007,199,254,740,991',
    ],
    ['@ms(1) = a*(2^53);', '2:13: a multiplicity is past the limit of 9,007,199,254,740,991'],
    [
      '@ms(1) = a*1.5;',
      '2:12: a multiplicity must be a whole number, not 1.5 | Round it with @floor or @ceil.',
    ],
    ['@ms(1) = a{@log(0)};', '2:12: @log takes a number above 0, not 0'],
    ['@ms(1) = a{10^400};', '2:14: the result is too large for a 64-bit float'],
    ['@ms({-1}) = a;', '2:6: a label must be 0 or more, not -1'],
    ['@ms({i}) = a : 1 <= i <= 5;', '2:5: no membrane has the label "3" | The labels are 1, 2.'],
    ["@mu(3) += []'4;", '2:5: no membrane has the label "3" | The labels are 1, 2.'],
    ["@mu = []'1;", "2:1: @mu is set a second time | To add a membrane, write @mu(h) += []'k."],
    ['size = 2; @ms(1) = a*sise;', '2:22: unknown variable "sise" (size = 2) | Did you mean "size"?'],
    [
      'x{1} = 2; @ms(1) = a*x{i} : 1 <= i <= 2;',
      '2:22: unknown variable "x{2}" (i = 2) | There is "x{1}", but nothing has assigned this one.',
    ],
    [
      '@ms(1) = a : 3 >= i >= 1;',
      '2:16: expected "<=" or "<", but found ">=" | A range is 1 <= i <= n, and an exclusion is i <> j.',
    ],
    ['@ms(1) = a : 1 <= i <= 2, 1 <= i <= 2;', '2:32: "i" has two ranges in this statement'],
    ['call mian();', '2:6: unknown module "mian" | Did you mean "main"?'],
    ['main(1);', '2:1: "main" takes 0 arguments, not 1'],
    ['else n = 1;', '2:1: expected a statement, but found "else"'],
    ['/* open', '2:1: this comment is never closed | End it with "*/".'],
    ['{', '1:39: this "{" is never closed'],
  ])('%s', async (body, error) => expect(await errorsOf(file(body))).toEqual([error]));

  test.each([
    ["def main() { @mu = []'1; }", '1:1: the file names no model | Begin it with @model<membrane_division>.'],
    [
      '@model<transition>',
      '1:8: the model "transition" is not supported | Vesicle reads @model<membrane_division>.',
    ],
    [
      `${MODEL} @include "my.pli"`,
      '1:36: cannot include "my.pli" | Only @include "membrane_division_model.pli" is known. Copy other modules and globals into this file.',
    ],
    [
      `${MODEL} !rule { [a --> b]'h; }`,
      '1:27: a file cannot define rule patterns or models of its own | Those of membrane_division are built in: write @include "membrane_division_model.pli" in their place.',
    ],
    [
      '@model(mine) = rule;',
      '1:1: a file cannot define rule patterns or models of its own | Those of membrane_division are built in: write @include "membrane_division_model.pli" in their place.',
    ],
    [`${MODEL}`, '1:1: the file has no module "main" | Add def main() { ... }, where the system is built.'],
    [
      `${MODEL} def main() {}`,
      "1:31: the system has no membranes: @mu is never set | Add a line like @mu = [[]'2]'1;",
    ],
    [
      `${MODEL} def main(n) {}`,
      '1:31: "main" cannot have parameters | Make them globals, which --set can change.',
    ],
    [`${MODEL} def f(a, a) {}`, '1:36: there are two parameters named "a"'],
    [
      `${MODEL} [a --> b]'1;`,
      '1:27: expected "def" or a global variable, but found "[" | Rules, @mu and @ms go inside a module.',
    ],
    [
      `${MODEL} def main() { @mu = []'1; } def MAIN() {}`,
      '1:58: there is already a module "MAIN" with 0 parameters',
    ],
    [`${MODEL} def f() {} def main() { @mu = [a*f()]'1; }`, '1:60: the module "f" returned no value'],
    [
      `${MODEL} def f(k) { @mu = [a*k]'1; } def main() { f(-2); }`,
      '1:47: a multiplicity must be 0 or more, not -2 (k = -2)',
    ],
    [
      '@include "membrane_division_model.pli" def main() { n = 1 << 53; }',
      '1:59: this integer is past the limit of 9,007,199,254,740,991',
    ],
  ])('in the file %j', async (text, error) => expect(await errorsOf(text)).toEqual([error]));

  test('each statement has one, and none follows from another', async () => {
    const body = [
      "[a{1 --> b]'2;",
      "{ [a --> b*(2-i)]'2; [a{i/2} --> b]'2; } : 1 <= i <= 9;",
      "[a --> b}, c]'2;",
      "n = 1/0; [a{n} --> b]'2; m = n + 1; @ms(1) = a*m;",
      'i = 0; while (i < 3) { if (n) i++; }',
      "[a]'2 --> []'1;",
    ];
    expect((await errorsOf(file(body.join('\n')))).map((error) => error.split(' |')[0])).toEqual([
      '2:6: expected "," or "}", but found "-->"',
      '4:9: expected "]", but found "}"',
      '3:25: an index must be a whole number, not 0.5 (i = 1)',
      '3:13: a multiplicity must be 0 or more, not -1 (i = 3)',
      '5:6: division by zero',
      '7:14: a rule cannot change the label "2" to "1" (i = 0)',
    ]);
  });

  test('a program is not run without an assignment that could not be read', async () => {
    expect(await errorsOf(file("for (i = ; i < 2; i++) { x = 1; }\nn = 2 3;\n[a{n} --> b]'2;"))).toEqual([
      '2:10: expected a number, a variable or "(", but found ";"',
      '3:7: expected ";", but found "3"',
    ]);
  });

  test('a mutated file loads, or has errors with places', async () => {
    const top = `${VERSION_5} n = 3; w{i} = i % 2 : 0 <= i <= n; def half(k) { if (k < 2) return 0; else return 1 + half(k - 2); }`;
    const body = `@mu(1) += +[s*2]'h{1}; @ms(2) += p{i}*w{i} : 1 <= i <= n; /* rules */
      { [p{i}]'2 --> +[q{i,j}] -[#]; q{i,j} -[]'2 --> [r, s]; } : i <> j, 1 <= i <= n, 0 < j < n;
      for (k = 0; k < half(6); k++) { +[r --> s*(k + 1), @d]'2; } // done
      do { n -= 1; } while (n > 0); call half(@ceil(2.5)); [s]'1 --> -[]s;`;
    const words = file(body, top).match(/-->|@?\w+|\s+|./g);
    const index = fc.nat(words.length - 1);
    const word = fc.oneof(
      fc.constantFrom('', '', '1e99', '"', '/*', 'def', '😀'),
      index.map((each) => words[each]),
    );
    expect(await errorsOf(words.join(''))).toEqual([]);
    await withLimits({ turns: 5000 }, () =>
      check(fc.array(fc.tuple(index, word), { minLength: 1, maxLength: 3 }), 1000, async (edits) => {
        const mutated = Object.assign([...words], Object.fromEntries(edits)).join('');
        const errors = await errorsOf(mutated);
        for (const error of errors) expect(error).toMatch(/^\d+:\d+: /);
        if (errors.length === 0) ruleTrapsOf(await read(mutated), 'first');
      }),
    );
  });
});

describe('limits', () => {
  const past = (place, limit) => [expect.stringMatching(`^${place}: this goes past the limit of ${limit}`)];

  test.each([
    ["[a{i} --> b]'2 : 1 <= i <= 1e15;", '2:18', '50,000,000 statements run and turns'],
    ["[a{i,j} --> b]'2 : 1 <= i <= 1e5, 1 <= j <= 1e5;", '2:20', '50,000,000 statements run and turns'],
    [`n = ${'('.repeat(9999)}`, '2:206', '200 levels of nesting'],
    [`n = ${'-'.repeat(9999)}`, '2:206', '200 levels of nesting'],
    ['{'.repeat(9999), '2:201', '200 levels of nesting'],
    [`@mu(2) += ${'['.repeat(9999)}`, '2:212', '200 levels of nesting'],
    ["@mu({i}) += []'{i+1} : 2 <= i <= 200;", '2:13', '200 levels of membranes'],
    ["[a --> b]'{i} : 1 <= i <= 65537;", '2:11', '65,536 different labels'],
    ['main();', '2:1', '200 calls inside calls'],
    [`${'while (1) '.repeat(150)}main();`, '2:\\d+', '1,000 levels of blocks'],
    [`n = ${'x{'.repeat(150)}main()${'}'.repeat(150)};`, '2:\\d+', '1,000 levels of blocks'],
    [`@ms(1) = ${'a'.repeat(1001)};`, '2:10', '1,000 characters in a name'],
    [`@ms(1) = a{${'1,'.repeat(500)}1};`, '2:10', '1,000 characters in a name'],
  ])('as they are: %#', async (body, place, limit) =>
    expect(await errorsOf(file(body, '', body.includes('main') ? '' : undefined))).toEqual(
      past(place, limit),
    ),
  );

  test.each([
    ['rules', "[a{i} --> b]'2 : 1 <= i <= N;", '2:1', 'rules'],
    ['objects', '@ms(1) += a{i} : 1 <= i <= N;', '2:11', 'different objects'],
    ['objects', 'x{i} = 0 : 1 <= i <= N;', '2:1', 'variables'],
    ['products', "[a{i} --> b]'2 : 1 <= i <= N;", '2:1', 'objects on the right of all rules'],
    ['initialSize', "@mu(1) += []'2 : 3 <= i <= N;", '2:11', 'membranes and objects in them'],
    [
      'initialSize',
      "@mu(1) += []'2; @ms(2) += a{i} : 13 <= i <= N; @ms(1) = b;",
      '2:17',
      'membranes and objects in them',
    ],
  ])('%s, lowered: %s', async (name, body, place, what) => {
    await withLimits({ [name]: 20 }, async () => {
      expect(await errorsOf(file(body.replace('N', '20')))).toEqual([]);
      expect(await errorsOf(file(body.replace('N', '21')))).toEqual(past(place, `20 ${what}`));
    });
  });

  test.each(['while (1);', `n = ${'1+'.repeat(999)}1 : 1 <= i <= 10;`])(
    'turns count loops and long statements: %#',
    async (body) => {
      expect(await withLimits({ turns: 1000 }, () => errorsOf(file(body)))).toEqual(
        past('2:\\d+', '1,000 statements'),
      );
    },
  );
});

describe('traps', () => {
  const never = 'this rule can never apply';
  const trapsOf = async (body, choice = 'first') =>
    ruleTrapsOf(await read(file(body, '', "@mu = [s [a [z]'3]'2]'1;")), choice).map(located);

  test.each([
    ["[a --> b]'{i} : 2 <= i <= 5;", 'no membrane has the labels "4", "5"'],
    ["[s]'1 --> [a][b];", 'only the skin has the label "1", and the skin never divides'],
    ["[s]'1 --> a;", 'only the skin has the label "1", and the skin never dissolves'],
    [
      "s []'1 --> [a];",
      'only the skin has the label "1", and the skin takes nothing in from the environment',
    ],
    ["+[a --> b]'2;", `${never}: a membrane labelled "2" is never positive`],
    ["[s --> b]'2;", `${never}: "s" is never in a membrane labelled "2"`],
    ["s []'3 --> [b];", `${never}: "s" is never in the parent of a membrane labelled "3"`],
    ["[b --> b]'1; [s]'1 --> []b;", `${never}: "b" is never in a membrane labelled "1"`],
    [
      "[c{i} --> c{i+1}]'2 : 1 <= i <= 9;",
      'none of these 9 rules can ever apply: for one, "c{1}" is never in a membrane labelled "2"',
    ],
  ])('%s', async (body, message) => expect(await trapsOf(body)).toEqual([`2:1: ${message}`]));

  test.each([
    "[a --> c{5}]'2; [c{i} --> c{i+1}]'2 : 1 <= i <= 9;",
    "-[c]'2 --> []d; [a]'2 --> +[b] -[c]; [d --> e]'1; e +[]'2 --> [f]; [f --> #]'2;",
    "[a]'2 --> b; b []'3 --> [c]; s []'3 --> [c]; [z]'3 --> []y; [y --> #]'1;",
    "[a]'2 --> []a; [a --> b]'2; a []'2 --> [b];",
  ])('none in %s', async (body) => expect(await trapsOf(body)).toEqual([]));

  test('an evolution shadows later rules, unless the choice is random', async () => {
    const body = "[a --> b]'2;\n[a]'2 --> [c{i}][] : 1 <= i <= 3;";
    expect([await trapsOf(body), await trapsOf(body, 'random')]).toEqual([
      [
        `3:1: "[a]'2 --> [c{1}]'2 [#]'2" never applies, since "[a --> b]'2" on line 2 comes first and takes every copy: to let them compete, run with --choice random`,
      ],
      [],
    ]);
  });
});

// A YAML document as located mappings, lists and texts.
import { isAlias, isMap, isScalar, isSeq, parseDocument, visit, type Node, type Scalar } from 'yaml';
import { InputError, type Place, type Source } from '../model/errors.js';
import { suggest } from './suggest.js';
import { parseReal, parseWhole, quote, type Text } from './text.js';

const count = (text: string, character: string): number => text.split(character).length - 1;

export class YamlValue {
  readonly #source: Source;
  readonly #anchored: ReadonlyMap<Node, Node>;
  readonly #node: Node | undefined;
  /** How messages speak of this value. */
  readonly label: string;
  readonly place: Place;

  private constructor(
    source: Source,
    anchored: ReadonlyMap<Node, Node>,
    node: unknown,
    label: string,
    offset: number,
  ) {
    const given = (node ?? undefined) as Node | undefined;
    this.#source = source;
    this.#anchored = anchored;
    this.#node = given && (anchored.get(given) ?? given);
    this.label = label;
    this.place = { source, offset: this.#isEmpty ? offset : (given?.range?.[0] ?? offset) };
  }

  static parse(source: Source, label: string): YamlValue {
    // Every scalar stays text: YAML's own guesses at numbers and booleans are not ours.
    const document = parseDocument(source.text, {
      schema: 'failsafe',
      prettyErrors: false,
      uniqueKeys: false,
    });
    const [problem] = [...document.errors, ...document.warnings];
    if (problem) {
      const place = { source, offset: problem.pos[0] };
      if (problem.code === 'MULTIPLE_DOCS')
        throw new InputError('the file holds more than one YAML document', place);
      if (problem.code === 'RESOURCE_EXHAUSTION')
        throw new InputError('the YAML is nested too deeply', place);
      throw new InputError(`malformed YAML: ${problem.message}`, place);
    }

    const anchors = new Map<string, Node>();
    const anchored = new Map<Node, Node>();
    visit(document, {
      Node(_, node) {
        if (!isAlias(node)) return void (node.anchor && anchors.set(node.anchor, node));
        const target = anchors.get(node.source);
        const place = { source, offset: node.range?.[0] ?? 0 };
        if (!target) throw new InputError(`malformed YAML: there is no anchor ${quote(node.source)}`, place);
        anchored.set(node, target);
      },
    });
    return new YamlValue(source, anchored, document.contents, label, 0);
  }

  get #isEmpty(): boolean {
    const node = this.#node;
    return !node || (isScalar(node) && node.type === 'PLAIN' && /^(|~|null)$/.test(String(node.value)));
  }

  get isMapping(): boolean {
    return isMap(this.#node);
  }

  #child(node: unknown, label: string, offset = this.place.offset): YamlValue {
    return new YamlValue(this.#source, this.#anchored, node, label, offset);
  }

  text(): Text {
    if (this.#isEmpty) throw new InputError(`${this.label} has no value`, this.place);
    if (!isScalar(this.#node)) {
      const found = isSeq(this.#node) ? 'a list' : 'a mapping';
      throw new InputError(`${this.label} must be one value, not ${found}`, this.place);
    }
    const scalar = this.#node;
    const text = String(scalar.value).trim();
    return {
      text,
      at: (index = 0) => ({ source: this.#source, offset: this.#offsetIn(scalar, text, index) }),
    };
  }

  /** One value, or a list of them. */
  texts(): Text[] {
    return isSeq(this.#node) ? this.items().map((item) => item.text()) : [this.text()];
  }

  whole(least: number, most: number): number {
    return parseWhole(this.text(), this.label, least, most);
  }

  real(least: number, most: number): number {
    const value = parseReal(this.text(), this.label);
    if (value >= least && value <= most) return value;
    throw new InputError(`${this.label} must be from ${least} to ${most}, not ${value}`, this.place);
  }

  choice<Choice extends string>(choices: readonly Choice[]): Choice {
    const { text } = this.text();
    const chosen = choices.find((choice) => choice === text);
    if (chosen) return chosen;
    const all = `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
    throw new InputError(`${this.label} must be ${all}, not ${quote(text)}`, this.place);
  }

  /** For before the keys are checked, since a later version will have others. */
  expectVersion(kindOfFiles: string): void {
    const version = this.entries().find(([key]) => key.text === 'version')?.[1];
    if (!version || Number(version.text().text) === 1) return;
    throw new InputError(
      `this release reads ${kindOfFiles} of version 1, not ${quote(version.text().text)}`,
      version.place,
    );
  }

  /** Quotes and folded lines shift a value against the file, so line the two up by their visible characters. */
  #offsetIn(scalar: Scalar, text: string, index: number): number {
    const file = this.#source.text;
    const [start, end] = scalar.range ?? [0, 0];
    let offset = scalar.type?.startsWith('BLOCK') ? file.indexOf('\n', start) : start;
    for (let position = 0; position <= index && position < text.length; position++) {
      if (/\s/.test(text[position])) continue;
      offset = file.indexOf(text[position], offset);
      if (offset < 0 || offset >= end) return start;
      if (position < index) offset++;
    }
    return offset;
  }

  items(): YamlValue[] {
    if (this.#isEmpty) return [];
    if (!isSeq(this.#node)) {
      throw new InputError(
        `${this.label} must be a list`,
        this.place,
        'Write [a, b], or a line with "- " for each.',
      );
    }
    return this.#node.items.map((item) => this.#child(item, `an item of ${this.label}`));
  }

  entries(): [key: Text, value: YamlValue][] {
    if (this.#isEmpty) return [];
    const node = this.#node;
    if (!isMap(node)) throw new InputError(`${this.label} must be a mapping of "key: value"`, this.place);
    const seen = new Set<string>();
    return node.items.map((pair, position) => {
      const key = this.#child(pair.key, `a key of ${this.label}`).text();
      if (node.flow && count(key.text, '(') > count(key.text, ')'))
        throw new InputError(
          'inside { }, YAML ends a key at a comma',
          key.at(),
          'Quote it, or give each key a line of its own.',
        );
      if (seen.has(key.text)) throw new InputError(`${quote(key.text)} is given twice`, key.at());
      seen.add(key.text);
      const value = this.#child(pair.value, quote(key.text), key.at().offset);
      if (node.flow && position + 1 < node.items.length) value.#refuseSplitCall(key);
      return [key, value];
    });
  }

  #refuseSplitCall(key: Text): void {
    if (!isScalar(this.#node) || this.#node.type !== 'PLAIN') return;
    const text = String(this.#node.value);
    if (count(text, '(') <= count(text, ')')) return;
    const fix = `Quote it, as in ${key.text}: "${text}, ...)", or give each key a line of its own.`;
    throw new InputError(
      'inside { }, YAML ends a value at a comma, and so splits this expression',
      this.place,
      fix,
    );
  }

  /** A mapping whose keys are all known. `onUnknown` takes the error of any other, which is then left out. */
  fields<Key extends string>(
    known: readonly Key[],
    onUnknown?: (error: InputError, key: string) => void,
  ): Partial<Record<Key, YamlValue>> {
    const fields: Partial<Record<string, YamlValue>> = {};
    for (const [key, value] of this.entries()) {
      if ((known as readonly string[]).includes(key.text)) {
        fields[key.text] = value;
        continue;
      }
      const error = new InputError(
        `unknown key ${quote(key.text)} in ${this.label}`,
        key.at(),
        suggest(key.text, known),
      );
      if (!onUnknown) throw error;
      onUnknown(error, key.text);
    }
    return fields;
  }
}

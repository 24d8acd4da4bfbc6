import {
  isMap,
  isPair,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseAllDocuments,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { Path } from '../../../model/problem.js';
import { plainText, startOf, ZERO_WIDTH } from '../yaml.js';
import { blockYaml, flowYaml, indented } from './render.js';

const INDENT = 2;

/**
 * Adds an item to the list at `path`, making the list and the keys above it where they are missing.
 * Undefined where the layout has no place for it, as behind an alias. It is blind to what anchors
 * share, so the caller must check what the result means.
 */
export function appendItem(text: string, path: Path, item: unknown): string | undefined {
  const source = new Source(text);
  const splices = new Appender(source, item).inside(source.root, path);
  return splices && source.spliced(splices);
}

class Appender {
  /** Writes a value on one line. A config that is JSON stays JSON. */
  private readonly inline: (value: unknown) => string;

  constructor(
    private readonly source: Source,
    private readonly item: unknown,
  ) {
    this.inline = /^\s*\{\s*"/.test(source.text) ? JSON.stringify : flowYaml;
  }

  inside(node: unknown, [key, ...rest]: Path): Splice[] | undefined {
    if (typeof key === 'number')
      return isSeq(node) ? this.inside(node.items[key], rest) : undefined;
    if (key === undefined || !isMap(node)) return undefined;
    const content = rest.reduceRight<unknown>((inner, name) => ({ [name]: inner }), [this.item]);
    const pair = node.items.find((each) => isScalar(each.key) && each.key.value === key);
    if (pair === undefined) return this.newKey(node, { [key]: content });
    const { value } = pair;
    if (value === null || (isScalar(value) && value.value === null))
      return this.newValue(node, pair, content);
    return rest.length > 0 ? this.inside(value, rest) : this.longerList(node, pair);
  }

  private newKey(map: YAMLMap, entry: object): Splice[] {
    if (map.flow) return this.inBrackets(map, this.inline(entry).slice(1, -1));
    return [this.afterBlock(map, this.source.columnOf(startOf(map)), entry)];
  }

  /** In place of nothing, `null` or `[]`. */
  private newValue(map: YAMLMap, { key, value }: Pair, content: unknown): Splice[] | undefined {
    const { source } = this;
    const colon = /^ *:/.exec(source.text.slice(source.endOf(key)))?.[0];
    if (colon === undefined) return undefined;
    const at = source.endOf(key) + colon.length;
    const length = isEmpty(value) ? 0 : source.endOf(value) - at;
    if (source.text.slice(at, at + length).includes('#')) return undefined;
    if (map.flow || typeof this.item === 'string')
      return [{ at, length, text: ` ${this.inline(content)}` }];
    const block = indented(blockYaml(content), source.columnOf(startOf(map)) + INDENT);
    return [
      { at, length, text: '' },
      { at: source.endOfLine(at + length), text: `\n${block}` },
    ];
  }

  private longerList(map: YAMLMap, pair: Pair): Splice[] | undefined {
    const { source, item } = this;
    const { value } = pair;
    const [start, end] = [startOf(value), source.endOf(value)];
    const column = source.columnOf(start);
    if (isSeq(value)) {
      if (!value.flow) return [this.afterBlock(value, column, [item])];
      const isBare = source.text.slice(start, end) === '[]' && value.anchor === undefined;
      return isBare ? this.newValue(map, pair, [item]) : this.inBrackets(value, this.inline(item));
    }
    if (isMap(value) && !value.flow) {
      // The dash takes the place of indentation, so that no other line moves.
      if (column - INDENT < source.columnOf(startOf(map))) return undefined;
      return [
        { at: start - INDENT, length: 1, text: '-' },
        this.afterBlock(value, column - INDENT, [item]),
      ];
    }
    if (!isMap(value) && !(isScalar(value) && !value.type?.startsWith('BLOCK'))) return undefined;
    const written = source.text.slice(start, end);
    const needsQuotes = isScalar(value) && value.type === 'PLAIN' && /[[\]{}]/.test(written);
    return [
      needsQuotes
        ? { at: start, length: end - start, text: `[${this.inline(value.value)}` }
        : { at: start, text: '[' },
      { at: end, text: `, ${this.inline(item)}]` },
    ];
  }

  private afterBlock(block: unknown, column: number, content: unknown): Splice {
    const at = this.source.endOfBlock(block, column);
    return { at, text: `\n${indented(blockYaml(content), column)}` };
  }

  /** After the last item of a flow list or map: on a line of its own, if that one is. */
  private inBrackets(collection: YAMLMap | YAMLSeq, text: string): Splice[] {
    const { source } = this;
    const last = collection.items.at(-1);
    if (last === undefined) return [{ at: startOf(collection) + 1, text }];
    const { key, value } = isPair(last) ? last : { key: last, value: last };
    const at = source.endOf(value ?? key);
    const lead = source.text.slice(startOf(key) - source.columnOf(startOf(key)), startOf(key));
    const lineEnd = source.endOfLine(at);
    const [rest, comma] = /^ *(,)? *(?:#.*)?$/.exec(source.text.slice(at, lineEnd)) ?? [];
    if (lead.trim() !== '' || rest === undefined) return [{ at, text: `, ${text}` }];
    return [
      { at, text: comma === undefined ? ',' : '' },
      { at: lineEnd, text: `\n${lead}${text}${comma ?? ''}` },
    ];
  }
}

/** Replaces `length` characters at an offset of `Source.text`. Lines end in "\n". */
interface Splice {
  readonly at: number;
  readonly length?: number;
  readonly text: string;
}

/** A config's text as the loader sees it, with the way back to the text as it was saved. */
class Source {
  /** Without carriage returns, no-break spaces and zero-width characters. */
  readonly text: string;
  readonly root: unknown;
  private readonly savedOffsets: readonly number[];

  constructor(private readonly saved: string) {
    const kept = saved.matchAll(new RegExp(`\\r\\n|[^${ZERO_WIDTH}]`, 'g'));
    this.savedOffsets = Array.from(kept, ({ index }) => index);
    this.text = plainText(saved);
    this.root = parseAllDocuments(this.text, { schema: 'core', uniqueKeys: false })
      .map(({ contents }) => contents)
      .find(isMap);
  }

  /** The saved text with these changes, which must be in order, and no other. */
  spliced(splices: readonly Splice[]): string {
    const lineEnd = /\r\n|\r|\n/.exec(this.saved)?.[0] ?? '\n';
    const savedAt = (offset: number): number => this.savedOffsets[offset] ?? this.saved.length;
    return splices.reduceRight(
      (result, { at, length = 0, text }) =>
        result.slice(0, savedAt(at)) +
        text.replaceAll('\n', lineEnd) +
        result.slice(savedAt(at + length)),
      this.saved,
    );
  }

  columnOf(offset: number): number {
    return offset - (this.text.slice(0, offset).lastIndexOf('\n') + 1);
  }

  endOfLine(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    return end === -1 ? this.text.length : end;
  }

  /** Just past a node's last character. A block's own range includes the comments after it. */
  endOf(node: unknown): number {
    if (isSeq(node) && !node.flow) return this.endOf(node.items.at(-1));
    if (isMap(node) && !node.flow) {
      const last = node.items.at(-1);
      return this.endOf(isEmpty(last?.value) ? last?.key : last?.value);
    }
    return this.text.slice(0, (node as Node).range?.[1]).trimEnd().length;
  }

  /** The end of a block's last line, counting the comments that are indented under its last item. */
  endOfBlock(node: unknown, column: number): number {
    const end = this.endOfLine(this.endOf(node));
    const deeperComments = new RegExp(`^(?:(?:\\n[ \\t]*(?=\\n))*\\n {${column + 1},}#.*)*`);
    return end + (deeperComments.exec(this.text.slice(end))?.[0].length ?? 0);
  }
}

/** A key with nothing after it. */
function isEmpty(node: unknown): boolean {
  return node === null || (isScalar(node) && node.value === null && node.source === '');
}

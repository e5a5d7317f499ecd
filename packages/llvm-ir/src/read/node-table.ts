// What reading metadata keeps for a whole module. With debugging information, nodes are most of a file.
import { MetadataNode } from "@ordo/core";
import { internalized, type Word } from "./words.ts";

const PAGE_BITS = 8;
const PAGE_SIZE = 1 << PAGE_BITS;
const DEFINED = -1;

/** Numbers are mentioned in any order and may be far apart, which a plain array would answer by becoming a hash table. */
interface Page {
  readonly nodes: (MetadataNode | undefined)[];
  /** Where each node is first mentioned, until it is `DEFINED`. */
  readonly mentions: number[];
}

/** The numbered nodes. One is made empty when it is first mentioned, and filled at its definition. */
export class NumberedNodes {
  private readonly pages = new Map<number, Page>();

  /** The node with that number, which is mentioned at `start`. */
  use(number: number, start: number): MetadataNode {
    const { nodes, mentions } = this.pageOf(number);
    const index = number % PAGE_SIZE;
    if (nodes[index] === undefined) {
      nodes[index] = new MetadataNode();
      mentions[index] = start;
    }
    return nodes[index];
  }

  /** Notes that a node which has been mentioned is defined, and says whether that is news. */
  define(number: number): boolean {
    const { mentions } = this.pageOf(number);
    const isNew = mentions[number % PAGE_SIZE] !== DEFINED;
    mentions[number % PAGE_SIZE] = DEFINED;
    return isNew;
  }

  /** The first mention of a node that is not defined. */
  findUndefined(): { number: number; start: number } | undefined {
    let first: { number: number; start: number } | undefined;
    for (const [page, { mentions }] of this.pages) {
      mentions.forEach((start, index) => {
        if (start !== DEFINED && start < (first?.start ?? Infinity))
          first = { number: page * PAGE_SIZE + index, start };
      });
    }
    return first;
  }

  private pageOf(number: number): Page {
    let page = this.pages.get(number >> PAGE_BITS);
    if (page === undefined) {
      page = { nodes: new Array(PAGE_SIZE).fill(undefined), mentions: new Array(PAGE_SIZE).fill(DEFINED) };
      this.pages.set(number >> PAGE_BITS, page);
    }
    return page;
  }
}

/** A tag followed by field names. The lists form a tree, so the nodes that spell the same share one array of names. */
export class FieldList {
  /** The last field's name, or the tag. */
  readonly name: string;
  private readonly previous: FieldList | undefined;
  private readonly longer = new Map<Word, FieldList>();
  private latestWord: Word | undefined = undefined;
  private latest: FieldList = this;
  private all: readonly string[] | undefined = undefined;

  constructor(name = "", previous?: FieldList) {
    this.name = internalized(name);
    this.previous = previous;
  }

  /** The list with one more word. */
  with(word: Word): FieldList {
    if (word !== this.latestWord) {
      if (!this.longer.has(word)) this.longer.set(word, new FieldList(word.text, this));
      this.latestWord = word;
      this.latest = this.longer.get(word)!;
    }
    return this.latest;
  }

  /** The names of the fields. */
  get names(): readonly string[] {
    if (this.all === undefined) {
      const names: string[] = [];
      for (let list: FieldList = this; list.previous?.previous; list = list.previous) names.push(list.name);
      this.all = names.reverse();
    }
    return this.all;
  }
}

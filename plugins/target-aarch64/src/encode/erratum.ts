// Erratum 843419 of the Cortex-A53: an access may use a stale address if its base comes from an `adrp` in the last two
// words of a page, another access follows the `adrp`, and at most one instruction lies between the two accesses. Any
// such access is found, and a few that are harmless.
//
// Compiled code is never one: its `adrp` serves only the next instruction. So only an `adrp` in inline assembly gets
// a mapping symbol, by which other linkers find the code to search.
import type { ElfSymbol } from "@ordo/elf";

const PAGE_SIZE = 4096;

const isPageAddress = (word: number): boolean => (word & 0x9f000000) >>> 0 === 0x90000000;
const isAccess = (word: number): boolean => (word & 0x0a000000) === 0x08000000;
const hasScaledOffset = (word: number): boolean => (word & 0x3b000000) === 0x39000000;

/** Whether the mapping symbols say that an offset is in data. Offsets must rise from one question to the next. */
function dataTest(symbols: readonly ElfSymbol[]): (offset: number) => boolean {
  const marks = symbols.filter(({ name }) => /^\$[dx](?:\.|$)/.test(name)).sort((a, b) => a.value - b.value);
  let passed = 0;
  return (offset) => {
    while (passed < marks.length && marks[passed].value <= offset) passed++;
    return passed > 0 && marks[passed - 1].name[1] === "d";
  };
}

/** The offsets of those accesses in a section at `address`. */
export function findHazards(bytes: Uint8Array, address: number, symbols: readonly ElfSymbol[]): number[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const wordAt = (offset: number): number =>
    offset >= 0 && offset + 4 <= bytes.length ? view.getUint32(offset, true) : 0;
  const isData = dataTest(symbols);
  const hazards: number[] = [];
  for (let pageEnd = PAGE_SIZE - (address % PAGE_SIZE); pageEnd <= bytes.length; pageEnd += PAGE_SIZE) {
    for (const start of [pageEnd - 8, pageEnd - 4]) {
      if (!isPageAddress(wordAt(start)) || !isAccess(wordAt(start + 4)) || isData(start)) continue;
      for (const offset of [start + 8, start + 12]) {
        const word = wordAt(offset);
        if (hasScaledOffset(word) && ((word >> 5) & 31) === (wordAt(start) & 31) && !isData(offset))
          hazards.push(offset);
      }
    }
  }
  return hazards;
}

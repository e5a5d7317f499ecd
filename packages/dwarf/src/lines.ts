// DWARF 4 line tables, with the one compilation unit that a debugger needs in order to find them. Each function is a
// sequence of its own, so that the linker can drop any of them.
import { type CompiledFunction, type CompiledModule, type SourcePosition, Table } from "@ordo/assembler";
import { nameToBytes } from "@ordo/core";

const VERSION = 4;
const LINE_BASE = -5;
const LINE_RANGE = 14;
const OPERAND_COUNTS = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const OPCODE_BASE = OPERAND_COUNTS.length + 1;
const Standard = { Extended: 0, AdvancePc: 2, AdvanceLine: 3, SetFile: 4, SetColumn: 5 } as const;
const Extended = { EndSequence: 1, SetAddress: 2 } as const;
const Attribute = { Name: 0x03, StmtList: 0x10, LowPc: 0x11, CompDir: 0x1b, Producer: 0x25, Ranges: 0x55 } as const;
const Form = { Address: 0x01, String: 0x08, SectionOffset: 0x17 } as const;
const TAG_COMPILE_UNIT = 0x11;

/** The debugging sections of a module. An assembler makes its own from text. */
export function debugTables({ source, functions, files, machine: { wordSize } }: CompiledModule): Table[] {
  const sequences = functions.filter(({ rows }) => rows.length > 0);
  if (sequences.length === 0) return [];
  const file = source.namedMetadata.get("llvm.dbg.cu")?.[0]?.node("file");
  const lines = new Table(".debug_line");
  lines.record(() => {
    lines.integer(VERSION, 2);
    lines.record(() => writeLineHeader(lines, files));
    for (const sequence of sequences) writeSequence(lines, sequence, wordSize);
  });

  const ranges = new Table(".debug_ranges");
  for (const { start, end } of sequences) {
    ranges.reference(start, wordSize);
    ranges.reference(end, wordSize);
  }
  ranges.zeros(2 * wordSize);

  const abbreviations = new Table(".debug_abbrev");
  abbreviations.append([1, TAG_COMPILE_UNIT, 0]);
  abbreviations.append([Attribute.Producer, Form.String, Attribute.Name, Form.String, Attribute.CompDir, Form.String]);
  abbreviations.append([Attribute.StmtList, Form.SectionOffset, Attribute.Ranges, Form.SectionOffset]);
  abbreviations.append([Attribute.LowPc, Form.Address, 0, 0, 0]);

  const info = new Table(".debug_info");
  info.record(() => {
    info.integer(VERSION, 2);
    info.reference(abbreviations.start, 4);
    info.append([wordSize, 1]);
    for (const text of ["Ordo", file?.text("filename"), file?.text("directory")]) writeText(info, text ?? "");
    info.reference(lines.start, 4);
    info.reference(ranges.start, 4);
    info.zeros(wordSize);
  });
  return [lines, ranges, abbreviations, info];
}

function writeText(table: Table, text: string): void {
  table.append(nameToBytes(`${text.replaceAll("\0", "")}\0`));
}

function writeLineHeader(table: Table, files: readonly string[]): void {
  const [instructionUnit, operationsPerInstruction, isStatement] = [1, 1, 1];
  table.append([instructionUnit, operationsPerInstruction, isStatement, LINE_BASE, LINE_RANGE, OPCODE_BASE]);
  table.append(OPERAND_COUNTS);
  // Paths are split as GNU `as` splits them. Directory 0 is that of the compilation, and is not listed.
  const directories = new Map<string, number>();
  const entries = files.map((path) => {
    const slash = path.lastIndexOf("/");
    if (slash < 0 || slash === path.length - 1) return { name: path, directory: 0 };
    const directory = path.slice(0, Math.max(slash, 1));
    if (!directories.has(directory)) directories.set(directory, directories.size + 1);
    return { name: path.slice(slash + 1), directory: directories.get(directory)! };
  });
  for (const directory of directories.keys()) writeText(table, directory);
  table.byte(0);
  for (const { name, directory } of entries) {
    writeText(table, name);
    table.uleb(directory);
    // Neither its time nor its length is given.
    table.zeros(2);
  }
  table.byte(0);
}

function writeSequence(table: Table, sequence: CompiledFunction, wordSize: number): void {
  table.append([Standard.Extended, 1 + wordSize, Extended.SetAddress]);
  table.reference(sequence.start, wordSize);
  let address = sequence.start.offset;
  let previous: SourcePosition = { file: 1, line: 1, column: 0 };
  for (const { offset, position } of sequence.rows) {
    if (position.file !== previous.file) operation(table, Standard.SetFile, position.file);
    if (position.column !== previous.column) operation(table, Standard.SetColumn, position.column);
    addRow(table, offset - address, position.line - previous.line);
    address = offset;
    previous = position;
  }
  operation(table, Standard.AdvancePc, sequence.end.offset - address);
  table.append([Standard.Extended, 1, Extended.EndSequence]);
}

function operation(table: Table, opcode: number, operand: number): void {
  table.byte(opcode);
  table.uleb(operand);
}

// A special opcode advances both the address and the line by a little, and adds a row.
function addRow(table: Table, bytes: number, lines: number): void {
  const isNearLine = lines >= LINE_BASE && lines < LINE_BASE + LINE_RANGE;
  if (!isNearLine) {
    table.byte(Standard.AdvanceLine);
    table.sleb(lines);
  }
  const inPlace = OPCODE_BASE + (isNearLine ? lines : 0) - LINE_BASE;
  const special = inPlace + bytes * LINE_RANGE;
  if (special > 0xff) operation(table, Standard.AdvancePc, bytes);
  table.byte(special > 0xff ? inPlace : special);
}

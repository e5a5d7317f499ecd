// The line table of a unit. Each function is a sequence of its own, so that the linker can drop any of them.
import type { CompiledFunction, SourcePosition, Table } from "@ordo/assembler";
import { type MetadataNode, sourcePathOf } from "@ordo/core";
import { Form } from "./constants.ts";
import { VERSION, writeString } from "./entries.ts";

const LINE_BASE = -5;
const LINE_RANGE = 14;
const OPERAND_COUNTS = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const OPCODE_BASE = OPERAND_COUNTS.length + 1;
const Standard = { Extended: 0, AdvancePc: 2, AdvanceLine: 3, SetFile: 4, SetColumn: 5, EndPrologue: 10 } as const;
const Extended = { EndSequence: 1, SetAddress: 2 } as const;
const Content = { Path: 1, Directory: 2 } as const;

/** `unitFile` is the `!DIFile` that was compiled, and `paths` are the files that have the numbers from 1. */
export function writeLineTable(
  table: Table,
  unitFile: MetadataNode | undefined,
  paths: readonly string[],
  functions: readonly CompiledFunction[],
  wordSize: number,
): void {
  table.record(() => {
    table.append([VERSION, 0, wordSize, 0]);
    table.record(() => {
      const [instructionUnit, operationsPerInstruction, isStatement] = [1, 1, 1];
      table.append([instructionUnit, operationsPerInstruction, isStatement, LINE_BASE, LINE_RANGE, OPCODE_BASE]);
      table.append(OPERAND_COUNTS);
      writeFiles(table, unitFile?.text("directory") ?? "", [sourcePathOf(unitFile), ...paths]);
    });
    for (const fn of functions) writeSequence(table, fn, wordSize);
  });
}

/** Directory 0 is that of the compilation. */
function writeFiles(table: Table, home: string, paths: readonly string[]): void {
  const directories = new Map([[home, 0]]);
  const entries = paths.map((path) => {
    const slash = path.lastIndexOf("/");
    if (slash < 0 || slash === path.length - 1) return { name: path, directory: 0 };
    const directory = path.slice(0, Math.max(slash, 1));
    if (!directories.has(directory)) directories.set(directory, directories.size);
    return { name: path.slice(slash + 1), directory: directories.get(directory)! };
  });
  table.append([1, Content.Path, Form.string]);
  table.uleb(directories.size);
  for (const directory of directories.keys()) writeString(table, directory);
  table.append([2, Content.Path, Form.string, Content.Directory, Form.udata]);
  table.uleb(entries.length);
  for (const { name, directory } of entries) {
    writeString(table, name);
    table.uleb(directory);
  }
}

function writeSequence(table: Table, sequence: CompiledFunction, wordSize: number): void {
  table.append([Standard.Extended, 1 + wordSize, Extended.SetAddress]);
  table.reference(sequence.start, wordSize);
  let address = sequence.start.offset;
  let previous: SourcePosition = { file: 1, line: 1, column: 0, endsPrologue: false };
  for (const row of sequence.rows) {
    if (row.file !== previous.file) operation(table, Standard.SetFile, row.file);
    if (row.column !== previous.column) operation(table, Standard.SetColumn, row.column);
    if (row.endsPrologue) table.byte(Standard.EndPrologue);
    addRow(table, row.offset - address, row.line - previous.line);
    address = row.offset;
    previous = row;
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

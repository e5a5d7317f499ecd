// How the linker treats the relocations of the two System V ABIs.
import { alignUp, type ByteWriter, storeInteger, storeWithin } from "@ordo/assembler";
import { runtimeHelpers } from "@ordo/codegen";
import type { Target } from "@ordo/core";
import { glibcLinker, type LinkTarget, type RelocationRule } from "@ordo/elf";
import { entryPoint } from "./entry.ts";
import { I386, X86_64 } from "./fixups.ts";
import { MACHINES } from "./format.ts";

type Rules = Readonly<Record<number, RelocationRule | undefined>>;
type Quantity = RelocationRule["quantity"];
type Origin = RelocationRule["origin"];

const ADDRESS_SLOT = { slot: "address" } as const;
const DESCRIPTOR_SLOT = { slot: "thread-descriptor" } as const;
const OFFSET_SLOT = { slot: "thread-offset" } as const;

function checked(quantity: Quantity, origin: Origin, size = 4, isSigned = true): RelocationRule {
  return { quantity, origin, size, write: (bytes, offset, value) => storeWithin(bytes, offset, size, value, isSigned) };
}

/** In 32-bit mode, addresses wrap. */
function wrapping(quantity: Quantity, origin: Origin, sign = 1): RelocationRule {
  const write = (bytes: Uint8Array, offset: number, value: number): boolean => {
    storeInteger(bytes, offset, 4, sign * value);
    return true;
  };
  return { quantity, origin, size: 4, write };
}

const STUB_SIZE = 8;

/** `jmp *operand`, or with `%ebx` as its base, and a trap to fill the entry. */
function writeJump(out: ByteWriter, operand: number, isFromTable = false): void {
  out.append([0xff, isFromTable ? 0xa3 : 0x25]);
  out.integer(operand, 4);
  out.append([0x0f, 0x0b]);
}

/** A relocation on the two-byte call through a descriptor. Without descriptors, that becomes a no-op. */
function descriptorCall(isStatic: boolean): RelocationRule {
  const write = (bytes: Uint8Array, offset: number): boolean => {
    if (isStatic) bytes.set([0x66, 0x90], offset);
    return true;
  };
  return { quantity: "none", origin: "zero", size: 2, write };
}

/** Without descriptors, the `lea` of one becomes a `mov` of the offset that the call would have returned. */
function loadInstead(rule: RelocationRule): RelocationRule {
  const write = (bytes: Uint8Array, offset: number, value: number): boolean => {
    bytes[offset - 2] = 0x8b;
    return rule.write(bytes, offset, value);
  };
  return { ...rule, write };
}

/** The executable's block ends at the thread pointer. */
const threadBlockOffset = (size: number, align: number): number => -alignUp(size, align);

function target64(): LinkTarget {
  const R = X86_64;
  const rules: Rules = {
    [R.ABS64]: checked("address", "zero", 8),
    [R.ABS32]: checked("address", "zero", 4, false),
    [R.ABS32S]: checked("address", "zero"),
    [R.ABS16]: checked("address", "zero", 2, false),
    [R.ABS8]: checked("address", "zero", 1, false),
    [R.PC64]: checked("address", "field", 8),
    [R.PC32]: checked("address", "field"),
    [R.PC16]: checked("address", "field", 2),
    [R.PC8]: checked("address", "field", 1),
    [R.PLT32]: checked("call", "field"),
    [R.GOT32]: checked(ADDRESS_SLOT, "table"),
    [R.GOTPCREL]: checked(ADDRESS_SLOT, "field"),
    [R.GOTPCRELX]: checked(ADDRESS_SLOT, "field"),
    [R.REX_GOTPCRELX]: checked(ADDRESS_SLOT, "field"),
    [R.GOTOFF64]: checked("address", "table", 8),
    [R.GOTPC32]: checked("table", "field"),
    [R.GOTPC64]: checked("table", "field", 8),
    [R.GOT64]: checked(ADDRESS_SLOT, "table", 8),
    [R.GOTPCREL64]: checked(ADDRESS_SLOT, "field", 8),
    [R.PLTOFF64]: checked("call", "table", 8),
    [R.TLSGD]: checked({ slot: "thread-variable" }, "field"),
    [R.TLSLD]: checked({ slot: "thread-block" }, "field"),
    [R.DTPOFF64]: checked("block-offset", "zero", 8),
    [R.DTPOFF32]: checked("block-offset", "zero"),
    [R.GOTTPOFF]: checked(OFFSET_SLOT, "field"),
    [R.TPOFF64]: checked("thread-offset", "zero", 8),
    [R.TPOFF32]: checked("thread-offset", "zero"),
    [R.GOTPC32_TLSDESC]: checked(DESCRIPTOR_SLOT, "field"),
    [R.TLSDESC_CALL]: descriptorCall(false),
  };
  const staticRules: Rules = {
    ...rules,
    [R.GOTPC32_TLSDESC]: loadInstead(checked(OFFSET_SLOT, "field")),
    [R.TLSDESC_CALL]: descriptorCall(true),
  };
  return {
    machine: MACHINES[64],
    baseAddress: 0x400000,
    pageSize: 0x1000,
    dynamic: {
      word: R.ABS64,
      relative: R.RELATIVE,
      slot: R.GLOB_DAT,
      jumpSlot: R.JUMP_SLOT,
      copy: R.COPY,
      indirect: R.IRELATIVE,
      threadOffset: R.TPOFF64,
      module: R.DTPMOD64,
      blockOffset: R.DTPOFF64,
      descriptor: R.TLSDESC,
    },
    rule: (type, _bytes, _offset, isStatic) => (isStatic ? staticRules : rules)[type],
    threadBlockOffset,
    stubSize: STUB_SIZE,
    stubsNeedTable: false,
    writeStub: (out, address, slot) => writeJump(out, slot - (address + 6)),
  };
}

function target32(): LinkTarget {
  const R = I386;
  const slotAddress = wrapping(ADDRESS_SLOT, "zero");
  const rules: Rules = {
    [R.ABS32]: wrapping("address", "zero"),
    [R.ABS16]: checked("address", "zero", 2, false),
    [R.ABS8]: checked("address", "zero", 1, false),
    [R.PC32]: wrapping("address", "field"),
    [R.PC16]: checked("address", "field", 2),
    [R.PC8]: checked("address", "field", 1),
    [R.PLT32]: wrapping("call", "field"),
    [R.GOT32]: wrapping(ADDRESS_SLOT, "table"),
    [R.GOT32X]: wrapping(ADDRESS_SLOT, "table"),
    [R.GOTOFF]: wrapping("address", "table"),
    [R.GOTPC]: wrapping("table", "field"),
    [R.TLS_GD]: wrapping({ slot: "thread-variable" }, "table"),
    [R.TLS_LDM]: wrapping({ slot: "thread-block" }, "table"),
    [R.TLS_LDO_32]: wrapping("block-offset", "zero"),
    [R.TLS_IE]: wrapping(OFFSET_SLOT, "zero"),
    [R.TLS_GOTIE]: wrapping(OFFSET_SLOT, "table"),
    [R.TLS_LE]: wrapping("thread-offset", "zero"),
    [R.TLS_LE_32]: wrapping("thread-offset", "zero", -1),
    [R.TLS_GOTDESC]: wrapping(DESCRIPTOR_SLOT, "table"),
    [R.TLS_DESC_CALL]: descriptorCall(false),
  };
  const staticRules: Rules = {
    ...rules,
    [R.TLS_GOTDESC]: loadInstead(wrapping(OFFSET_SLOT, "table")),
    [R.TLS_DESC_CALL]: descriptorCall(true),
  };
  return {
    machine: MACHINES[32],
    baseAddress: 0x8048000,
    pageSize: 0x1000,
    dynamic: {
      word: R.ABS32,
      relative: R.RELATIVE,
      slot: R.GLOB_DAT,
      jumpSlot: R.JUMP_SLOT,
      copy: R.COPY,
      indirect: R.IRELATIVE,
      threadOffset: R.TLS_TPOFF,
      module: R.TLS_DTPMOD32,
      blockOffset: R.TLS_DTPOFF32,
      descriptor: R.TLS_DESC,
    },
    // Where the ModRM byte names no base register to hold the GOT, the field is the slot's whole address.
    rule: (type, bytes, offset, isStatic) =>
      type === R.GOT32X && (bytes[offset - 1] & 0xc7) === 0x05 ? slotAddress : (isStatic ? staticRules : rules)[type],
    threadBlockOffset,
    stubSize: STUB_SIZE,
    stubsNeedTable: true,
    writeStub: (out, _address, slot, table) => writeJump(out, slot - (table ?? 0), table !== undefined),
  };
}

/** The `link` of a mode's target. */
export function linker(bits: 32 | 64, dataLayout: string): NonNullable<Target["link"]> {
  const [architecture, target] = bits === 64 ? (["x86_64", target64()] as const) : (["i386", target32()] as const);
  return glibcLinker({ architecture, dataLayout, target, entry: entryPoint(bits), helpers: runtimeHelpers });
}

// Sends each node to the function that selects it, by its kind and by where its type lives.
import type { Selection, Selector } from "@ordo/codegen";
import { type DagKind, type DagNode, dagKindIndex, types, unsupported } from "@ordo/core";
import { Callee } from "../abi/callee.ts";
import { selectCall } from "../abi/calls.ts";
import { selectTailCall } from "../abi/tail-calls.ts";
import type { InstructionSet } from "../machine/opcodes.ts";
import * as arithmetic from "./arithmetic.ts";
import * as atomics from "./atomics.ts";
import * as bits from "./bits.ts";
import { selectCarryStep, selectOverflow } from "./carries.ts";
import { selectAbsolute, selectExtremum, selectSelect } from "./choices.ts";
import { Code, type NodeSelector } from "./code.ts";
import { conditionLeftBy, selectComparison, testBoolean } from "./comparisons.ts";
import * as control from "./control.ts";
import { noteExtension, selectResize, selectSignExtend, selectZeroExtend } from "./extensions.ts";
import * as floats from "./floats.ts";
import { selectInlineAssembly } from "./inline-assembly.ts";
import { selectNamed } from "./intrinsics.ts";
import { selectLoad, selectStore } from "./memory.ts";
import * as stack from "./stack.ts";
import * as symbols from "./symbols.ts";
import { VECTOR_SELECTORS } from "./vectors/index.ts";
import * as x87 from "./x87.ts";

/** Selectors, each under the kinds that it takes, separated by spaces. */
export type SelectorTable = Readonly<Record<string, NodeSelector>>;

/** Picks by the type of the operand. */
function byOperand(extended: NodeSelector, other: NodeSelector): NodeSelector {
  return (code, node) => (node.operand0.type === types.x86_fp80 ? extended : other)(code, node);
}

const ANY_TYPE: SelectorTable = {
  load: selectLoad,
  store: selectStore,
  select: selectSelect,
  "call invoke": selectCall,

  condbr: control.selectBranch,
  jumptable: control.selectJumpTable,
  indirectbr: control.selectIndirectBranch,
  landingpad: control.selectLandingPad,
  atomicrmw: atomics.selectAtomicUpdate,
  cmpxchg: atomics.selectCompareExchange,
  fence: atomics.selectFence,
  alloca: stack.selectAlloca,
  stacksave: stack.selectStackSave,
  stackrestore: stack.selectStackRestore,
  asm: selectInlineAssembly,
  "intrinsic target targeteffect": selectNamed,
};

const FLOATING: SelectorTable = {
  "fadd fsub fmul fdiv": floats.selectFloatArithmetic,
  "fneg fabs copysign": floats.selectSignOperation,
  "minnum maxnum": floats.selectNumberExtremum,
  sqrt: floats.selectSquareRoot,
};

const SCALAR: SelectorTable = {
  int: arithmetic.selectInteger,
  global: symbols.selectGlobal,
  symbol: symbols.selectSymbol,
  blockaddress: symbols.selectBlockAddress,
  slot: stack.selectSlot,
  add: arithmetic.selectAdd,
  sub: arithmetic.selectSubtract,
  and: arithmetic.selectAnd,
  or: arithmetic.selectOr,
  xor: arithmetic.selectXor,
  mul: arithmetic.selectMultiply,
  "umulhi smulhi umullohi smullohi": arithmetic.selectWideMultiply,
  "udiv sdiv urem srem udivrem sdivrem": arithmetic.selectDivide,
  "shl lshr ashr": bits.selectShift,
  "fshl fshr": bits.selectFunnelShift,
  bswap: bits.selectByteSwap,
  ctlz: bits.selectLeadingZeros,
  cttz: bits.selectTrailingZeros,
  "umin umax smin smax": selectExtremum,
  abs: selectAbsolute,
  "icmp fcmp": selectComparison,
  "addcarry subborrow sborrow": selectCarryStep,
  "saddoverflow ssuboverflow smuloverflow umuloverflow": selectOverflow,
  "trunc anyext": selectResize,
  zext: selectZeroExtend,
  sext: selectSignExtend,
  float: floats.selectFloatConstant,
  bitcast: floats.selectScalarBitcast,
  fpext: floats.selectFloatResize,
  fptrunc: byOperand(x87.selectExtendedTruncation, floats.selectFloatResize),
  "sitofp uitofp": floats.selectIntegerToFloat,
  "fptosi fptoui": byOperand(x87.selectExtendedToInteger, floats.selectFloatToInteger),
  extractelement: VECTOR_SELECTORS.extractelement,
  maskbits: VECTOR_SELECTORS.maskbits,
};

const EXTENDED: SelectorTable = { "float fadd fsub fmul fdiv fneg fabs sqrt fpext sitofp uitofp": x87.selectExtended };

function indexByKind(...tables: SelectorTable[]): (NodeSelector | undefined)[] {
  const selectors: (NodeSelector | undefined)[] = new Array(256).fill(undefined);
  for (const [kinds, selector] of tables.flatMap((table) => Object.entries(table))) {
    for (const kind of kinds.split(" ")) selectors[dagKindIndex(kind as DagKind)] = selector;
  }
  return selectors;
}

const FOR_SCALARS = indexByKind(ANY_TYPE, FLOATING, SCALAR);
const FOR_VECTORS = indexByKind(ANY_TYPE, FLOATING, VECTOR_SELECTORS);
const FOR_EXTENDED = indexByKind(ANY_TYPE, EXTENDED);

/** The selector of one function. */
export class X86Selector implements Selector {
  private readonly code: Code;
  private readonly callee: Callee;

  constructor(selection: Selection, set: InstructionSet) {
    this.code = new Code(selection, set);
    this.callee = new Callee(this.code);
  }

  enter(): void {
    this.callee.enter();
  }

  select(node: DagNode): void {
    const { type } = node;
    const selectors = type.kind === "vector" ? FOR_VECTORS : type === types.x86_fp80 ? FOR_EXTENDED : FOR_SCALARS;
    const selector = selectors[node.kindIndex];
    if (selector !== undefined) selector(this.code, node);
    else if (node.kind === "ret") this.callee.leave(node);
    else if (node.kind === "tailcall") selectTailCall(this.code, node, this.callee);
    else if (node.kind === "vastart") this.callee.startList(node);
    else throw unsupported(`${node.kind} of ${node.type}`, this.code.function.source);
    if (type.kind === "int" && type.bits <= 32) noteExtension(this.code, node);
  }

  restoreFlags(value: DagNode): void {
    testBoolean(this.code, this.code.use(value), conditionLeftBy(value));
  }
}

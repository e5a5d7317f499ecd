// The general-purpose instructions.
import { alike, hex, type Rows } from "./row.ts";

function arithmetic<Role extends "+" | "">(digit: number, role: Role, effects: string) {
  return [
    ["bwlq", `${role}rm r`, `${hex(digit * 8 + 1)} /r`, effects],
    ["bwlq", `${role}r rm`, `${hex(digit * 8 + 3)} /r`, effects],
    ["bwlq", `${role}rm i`, `81 /${digit} imm8=83 acc=${hex(digit * 8 + 5)}`, effects],
  ] as const;
}

// A count of zero leaves the flags alone, so a shift clobbers them without reliably defining them.
function shift(digit: number, effects = ">flags") {
  return [
    ["bwlq", "+rm i8", `c1 /${digit} one=d1`, effects],
    ["bwlq", "+rm cl", `d3 /${digit}`, effects],
  ] as const;
}

function bitTest<Role extends "+" | "">(digit: number, role: Role) {
  return [
    ["wlq", `${role}rm r`, `0f ${hex(0x83 + digit * 8)} /r`, ">flags nofold"],
    ["wlq", `${role}rm i8`, `0f ba /${digit}`, ">flags"],
  ] as const;
}

/** Moves, arithmetic, control flow, atomics and string instructions. */
// biome-ignore format: one mnemonic a line
export const INTEGER_ROWS = {
  mov: [["bwlq", "=rm r", "89 /r"], ["bwlq", "=r rm", "8b /r"], ["bwl", "=r i", "b8 +r"], ["bwlq", "=rm i", "c7 /0"]],
  movabs: [["q", "=r i64", "b8 +r"]],
  movzb: [["wlq", "=r rm8", "0f b6 /r"]],
  movzw: [["lq", "=r rm16", "0f b7 /r"]],
  movsb: [["wlq", "=r rm8", "0f be /r"]],
  movsw: [["lq", "=r rm16", "0f bf /r"]],
  movsl: [["q", "=r rm32", "63 /r"]],
  movbe: [["wlq", "=r m", "0f 38 f0 /r", "@movbe"], ["wlq", "=m r", "0f 38 f1 /r", "@movbe"]],
  lea: [["wlq", "=r m0", "8d /r"]],
  cmov: [["wlq", "+r rm", "0f 40 +cc /r", "<flags"]],
  set: [["", "=rm8", "0f 90 +cc /0", "<flags"]],
  bswap: [["lq", "+r", "0f c8 +r"]],

  add: arithmetic(0, "+", ">flags commutes"),
  or: arithmetic(1, "+", ">flags commutes"),
  adc: arithmetic(2, "+", "<flags >flags commutes"),
  sbb: arithmetic(3, "+", "<flags >flags"),
  and: arithmetic(4, "+", ">flags commutes"),
  sub: arithmetic(5, "+", ">flags"),
  xor: arithmetic(6, "+", ">flags commutes"),
  cmp: arithmetic(7, "", ">flags"),
  test: [
    ["bwlq", "rm r", "85 /r", ">flags commutes"],
    ["bwlq", "r m", "85 /r", ">flags commutes"],
    ["bwlq", "rm i", "f7 /0 acc=a9", ">flags"],
  ],
  inc: [["bwlq", "+rm", "ff /0", ">flags"]],
  dec: [["bwlq", "+rm", "ff /1", ">flags"]],
  not: [["bwlq", "+rm", "f7 /2"]],
  neg: [["bwlq", "+rm", "f7 /3", ">flags"]],
  mul: [["b", "rm", "f7 /4", "<ax >ax >flags"], ["wlq", "rm", "f7 /4", "<ax >ax >dx >flags"]],
  imul: [
    ["b", "rm", "f7 /5", "<ax >ax >flags"],
    ["wlq", "rm", "f7 /5", "<ax >ax >dx >flags"],
    ["wlq", "+r rm", "0f af /r", ">flags commutes"],
    ["wlq", "=r rm i", "69 /r imm8=6b", ">flags"],
  ],
  div: [["b", "rm", "f7 /6", "<ax >ax >flags"], ["wlq", "rm", "f7 /6", "<ax <dx >ax >dx >flags"]],
  idiv: [["b", "rm", "f7 /7", "<ax >ax >flags"], ["wlq", "rm", "f7 /7", "<ax <dx >ax >dx >flags"]],
  cbtw: [["", "", "66 98", "<ax >ax"]],
  cwtl: [["", "", "98", "<ax >ax"]],
  cltq: [["", "", "W 98", "<ax >ax"]],
  cwtd: [["", "", "66 99", "<ax >dx"]],
  cltd: [["", "", "99", "<ax >dx"]],
  cqto: [["", "", "W 99", "<ax >dx"]],
  adcx: [["lq", "+r rm", "66 0f 38 f6 /r", "<flags >flags commutes @adx"]],
  adox: [["lq", "+r rm", "f3 0f 38 f6 /r", "<flags >flags commutes @adx"]],

  rol: shift(0),
  ror: shift(1),
  rcl: shift(2, "<flags >flags"),
  rcr: shift(3, "<flags >flags"),
  shl: shift(4),
  shr: shift(5),
  sar: shift(7),
  shld: [["wlq", "+rm r i8", "0f a4 /r", ">flags"], ["wlq", "+rm r cl", "0f a5 /r", ">flags"]],
  shrd: [["wlq", "+rm r i8", "0f ac /r", ">flags"], ["wlq", "+rm r cl", "0f ad /r", ">flags"]],
  bt: bitTest(4, ""),
  bts: bitTest(5, "+"),
  btr: bitTest(6, "+"),
  btc: bitTest(7, "+"),
  bsf: [["wlq", "=r rm", "0f bc /r", ">flags"]],
  bsr: [["wlq", "=r rm", "0f bd /r", ">flags"]],
  // A processor that lacks it runs it as `bsf`, and the two agree on all but zero.
  tzcnt: [["wlq", "=r rm", "f3 0f bc /r", ">flags"]],
  lzcnt: [["wlq", "=r rm", "f3 0f bd /r", ">flags @lzcnt"]],
  popcnt: [["wlq", "=r rm", "f3 0f b8 /r", ">flags @popcnt"]],
  crc32: [["bwl", "+r32 rm", "f2 0f 38 f1 /r", "@crc32"], ["q", "+r rm", "f2 0f 38 f1 /r", "@crc32"]],
  andn: [["lq", "=r g rm", "vex 0f 38 f2 /r", ">flags @bmi"]],
  bextr: [["lq", "=r rm g", "vex 0f 38 f7 /r", ">flags @bmi"]],
  bzhi: [["lq", "=r rm g", "vex 0f 38 f5 /r", ">flags @bmi2"]],
  mulx: [["lq", "=r =g rm", "vex f2 0f 38 f6 /r", "<dx @bmi2"]],
  rorx: [["lq", "=r rm i8", "vex f2 0f 3a f0 /r", "@bmi2"]],
  ...alike(["lq", "=g rm", "vex 0f 38 f3 /_", ">flags @bmi"], { blsr: "1", blsmsk: "2", blsi: "3" }),
  ...alike(["lq", "=r rm g", "vex _ 0f 38 f7 /r", "@bmi2"], { shlx: "66", shrx: "f2", sarx: "f3" }),
  ...alike(["lq", "=r g rm", "vex _ 0f 38 f5 /r", "@bmi2"], { pdep: "f2", pext: "f3" }),

  push: [
    ["lq", "r", "50 +r", "<sp >sp stack"],
    ["lq", "m", "ff /6", "<sp >sp stack"],
    ["lq", "i", "68 imm8=6a", "<sp >sp stack"],
  ],
  pop: [["lq", "=r", "58 +r", "<sp >sp stack"], ["lq", "=m", "8f /0", "<sp >sp stack"]],
  pushf: [["lq", "", "9c", "<sp >sp <flags stack"]],
  popf: [["lq", "", "9d", "<sp >sp >flags stack"]],
  leave: [["", "", "c9", "<bp >bp >sp"]],
  j: [["", "l", "0f 80 +cc short=70", "<flags"]],
  jmp: [["", "l", "e9 short=eb"], ["lq", "rm", "ff /4", "stack"]],
  call: [["", "l", "e8", "<sp >flags"], ["lq", "rm", "ff /2", "<sp >flags stack"]],
  ret: [["", "", "c3", "<sp >sp"], ["", "i16", "c2", "<sp >sp"]],
  loop: [["", "l8", "e2", "<cx >cx"]],
  jecxz: [["", "l8", "e3", "<cx only32"]],
  jrcxz: [["", "l8", "e3", "<cx only64"]],

  lock: [["", "", "f0"]],
  xchg: [["bwlq", "+rm +r", "87 /r", "nofold"], ["bwlq", "+r +m", "87 /r", "nofold"]],
  xadd: [["bwlq", "+rm +r", "0f c1 /r", ">flags"]],
  cmpxchg: [["bwlq", "+rm r", "0f b1 /r", "<ax >ax >flags"]],
  cmpxchg8b: [["", "+m64", "0f c7 /1", "<ax <dx <bx <cx >ax >dx >flags"]],
  cmpxchg16b: [["", "+m128", "W 0f c7 /1", "<ax <dx <bx <cx >ax >dx >flags @cx16"]],
  lfence: [["", "", "0f ae e8"]],
  mfence: [["", "", "0f ae f0"]],
  sfence: [["", "", "0f ae f8"]],

  rep: [["", "", "f3", "<cx >cx"]],
  repne: [["", "", "f2", "<cx >cx"]],
  movs: [["bwlq", "", "a5", "<si <di >si >di"]],
  cmps: [["bwlq", "", "a7", "<si <di >si >di >flags"]],
  stos: [["bwlq", "", "ab", "<ax <di >di"]],
  lods: [["bwlq", "", "ad", "<si >si >ax"]],
  scas: [["bwlq", "", "af", "<ax <di >di >flags"]],
} as const satisfies Rows;

/** What inline assembly asks of the processor and the kernel. */
// biome-ignore format: one mnemonic a line
export const SYSTEM_ROWS = {
  nop: [["", "", "90"], ["wlq", "m0", "0f 1f /0"]],
  data16: [["", "", "66"]],
  rex64: [["", "", "48", "only64"]],
  notrack: [["", "", "3e"]],
  pause: [["", "", "f3 90"]],
  endbr32: [["", "", "f3 0f 1e fb"]],
  endbr64: [["", "", "f3 0f 1e fa"]],
  ud2: [["", "", "0f 0b"]],
  int3: [["", "", "cc"]],
  int: [["", "i8", "cd"]],
  hlt: [["", "", "f4"]],
  syscall: [["", "", "0f 05", "<ax >ax >cx >r11"]],
  sysenter: [["", "", "0f 34"]],
  cpuid: [["", "", "0f a2", "<ax <cx >ax >bx >cx >dx"]],
  rdtsc: [["", "", "0f 31", ">ax >dx"]],
  rdtscp: [["", "", "0f 01 f9", ">ax >cx >dx"]],
  rdpmc: [["", "", "0f 33", "<cx >ax >dx"]],
  rdmsr: [["", "", "0f 32", "<cx >ax >dx"]],
  wrmsr: [["", "", "0f 30", "<ax <cx <dx"]],
  xgetbv: [["", "", "0f 01 d0", "<cx >ax >dx"]],
  rdrand: [["wlq", "=r", "0f c7 /6", ">flags bare"]],
  rdseed: [["wlq", "=r", "0f c7 /7", ">flags bare"]],
  in: [["bwl", "=acc i8", "e5"], ["bwl", "=acc dx", "ed"]],
  out: [["bwl", "i8 acc", "e7"], ["bwl", "dx acc", "ef"]],
  lahf: [["", "", "9f", "<flags <ax >ax"]],
  sahf: [["", "", "9e", "<ax >flags"]],
  cmc: [["", "", "f5", "<flags >flags"]],
  clc: [["", "", "f8", ">flags"]],
  stc: [["", "", "f9", ">flags"]],
  cli: [["", "", "fa"]],
  sti: [["", "", "fb"]],
  cld: [["", "", "fc"]],
  std: [["", "", "fd"]],
  clflush: [["", "m8", "0f ae /7"]],
  prefetchnta: [["", "m0", "0f 18 /0"]],
  prefetcht0: [["", "m0", "0f 18 /1"]],
  prefetcht1: [["", "m0", "0f 18 /2"]],
  prefetcht2: [["", "m0", "0f 18 /3"]],
  prefetchw: [["", "m0", "0f 0d /1"]],
  fxsave: [["", "=m4096", "0f ae /0"]],
  fxrstor: [["", "m4096", "0f ae /1"]],
  monitor: [["", "", "0f 01 c8", "<ax <cx <dx @sse3"]],
  mwait: [["", "", "0f 01 c9", "<ax <cx @sse3"]],
} as const satisfies Rows;

// The integer registers. They are the only class, so a register's number is the one that the machine encodes.

export const NAMES =
  "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6".split(" ");

const numbers = (names) => names.split(" ").map((name) => NAMES.indexOf(name));
const maskOf = (list) => list.reduce((mask, register) => mask | (1 << register), 0);

/** `SCRATCH` is never allocated: the writer builds large offsets in it. */
export const [ZERO, RA, SP, FP, SCRATCH] = numbers("zero ra sp s0 t6");
export const ARGUMENTS = numbers("a0 a1 a2 a3 a4 a5 a6 a7");

const CALLER_SAVED = [...ARGUMENTS, ...numbers("t0 t1 t2 t3 t4 t5")];
const CALLEE_SAVED = numbers("s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11");

/** What a call destroys, as a mask for each class. */
export const CALL_CLOBBERS = [maskOf(CALLER_SAVED)];

export const registers = {
  classes: [
    {
      names: NAMES,
      order: [...CALLER_SAVED, ...CALLEE_SAVED],
      calleeSaved: maskOf(CALLEE_SAVED),
      size: 4,
      canSwap: false,
    },
  ],
  classOf: () => 0,
  spillSizeOf: () => 4,
};

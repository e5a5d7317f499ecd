// The numbers that machine instructions use for the ways to reach a symbol, and for segments.

/** How a symbol is reached. */
export const Relocation = {
  Plain: 0,
  GOTPCREL: 1,
  GOT: 2,
  GOTOFF: 3,
  TPOFF: 4,
  NTPOFF: 5,
  GOTTPOFF: 6,
  GOTNTPOFF: 7,
  INDNTPOFF: 8,
} as const;

/** The assembler's modifier for each relocation. */
export const MODIFIERS = [
  "",
  "GOTPCREL",
  "GOT",
  "GOTOFF",
  "TPOFF",
  "NTPOFF",
  "GOTTPOFF",
  "GOTNTPOFF",
  "INDNTPOFF",
] as const;

/** The segment of an address. */
export const Segment = { None: 0, FS: 1, GS: 2 } as const;

/** The assembler's name for each segment. */
export const SEGMENT_NAMES = ["", "fs", "gs"] as const;

/** Choosing among free registers: the one that saves the most frequent moves. */
import type { LiveFunction } from "../ranges/live-function.ts";
import { lowestRegister } from "../register-mask.ts";
import { COPY } from "../value.ts";
import { type Bundle, FRESH } from "./bundle.ts";

/** The share of a move that it saves when a def merely suits an operand, or when a value would be recomputed. */
const SLIGHT_SAVING = 0.25;

/** Adds to what `register` saves, and returns `hinted`, the registers whose savings count, with it. */
function vote(savings: Float64Array, hinted: number, register: number, saving: number): number {
  savings[register] = (hinted & (1 << register)) !== 0 ? savings[register] + saving : saving;
  return hinted | (1 << register);
}

function mostVoted(savings: Float64Array, hinted: number): number {
  let best = lowestRegister(hinted);
  for (let rest = hinted & (hinted - 1); rest !== 0; rest &= rest - 1) {
    const register = lowestRegister(rest);
    if (savings[register] > savings[best]) best = register;
  }
  return best;
}

/** The register of `candidates` that saves `bundle` the most, or -1 if none saves anything. */
export function bestHint(fn: LiveFunction, bundle: Bundle, candidates: number): number {
  const { blockAt } = fn.problem;
  const savings = fn.workspace.scores;
  const { segments } = bundle;
  const isPart = bundle.stage !== FRESH;
  const hasHints = bundle.hasFixedHint || bundle.hasPartner;
  let hinted = 0;
  for (let index = 0; index < segments.length && (isPart || hasHints); index++) {
    const { value, from, to, firstUse } = segments[index];
    // A piece of a split value is joined to the others by moves, about as frequent as its start.
    if (isPart && isAmong(value.register, candidates) && blockAt[from >> 1].start !== from) {
      hinted = vote(savings, hinted, value.register, blockAt[from >> 1].frequency / 2);
    }
    for (let use = hasHints ? firstUse : null; use !== null && use.position < to; use = use.next) {
      const register = use.partner === null ? use.register : use.partner.register;
      if (register < 0 || (candidates & (1 << register)) === 0) continue;
      const isTiedDef = use.position === use.early && use.value.definedAt === use.early;
      const savesMove = use.weight > 0 && (use.kind >= COPY || isTiedDef);
      hinted = vote(savings, hinted, register, savesMove ? use.weight : SLIGHT_SAVING * use.block.frequency);
    }
  }
  if (hinted !== 0) return mostVoted(savings, hinted);
  const { web, register } = segments[0].value;
  const latest = web === null ? register : web.register;
  return isAmong(latest, candidates) ? latest : -1;
}

function isAmong(register: number, candidates: number): boolean {
  return register >= 0 && (candidates & (1 << register)) !== 0;
}

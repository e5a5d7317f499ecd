/** Choosing among free registers: the one that saves the most frequent moves. */
import type { ControlFlow } from "../ranges/control-flow.ts";
import { RESERVED } from "../ranges/live-value.ts";
import { lowestRegister } from "../register-mask.ts";
import { type Bundle, FRESH } from "./bundle.ts";

const savings = new Float64Array(32);
let hinted = 0;

function vote(register: number, saving: number): void {
  if (register < 0) return;
  savings[register] = (hinted & (1 << register)) !== 0 ? savings[register] + saving : saving;
  hinted |= 1 << register;
}

/** The register of `candidates` that saves `bundle` the most, or -1 if none saves anything. */
export function bestHint(flow: ControlFlow, bundle: Bundle, candidates: number): number {
  hinted = 0;
  if (bundle.hasFixedHint || bundle.hasPartner || bundle.stage !== FRESH) collectVotes(flow, bundle);
  vote(bundle.web.register, 0);
  let best = -1;
  for (let rest = hinted & candidates; rest !== 0; rest &= rest - 1) {
    const register = lowestRegister(rest);
    if (best < 0 || savings[register] > savings[best]) best = register;
  }
  return best;
}

function collectVotes(flow: ControlFlow, bundle: Bundle): void {
  for (const { value, from, firstUse, endUse } of bundle.segments) {
    // A piece of a split value is joined to the others by moves, about as frequent as its start.
    if (bundle.stage !== FRESH && !flow.isBoundary(from)) vote(value.register, flow.frequencyAt(from) / 2);
    for (let index = firstUse; index < endUse; index++) {
      const use = value.uses[index];
      if (use.kind === RESERVED || (use.register < 0 && use.partner === null)) continue;
      const saving = use.weight > 0 ? use.weight : flow.frequencyAt(use.position) / 4;
      vote(use.register, saving);
      if (use.partner !== null) vote(use.partner.register, saving);
    }
  }
}

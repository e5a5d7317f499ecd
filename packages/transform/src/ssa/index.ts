export { isPromotable, promoteSlots } from "./promote.ts";
export { repairUses, SsaUpdater } from "./updater.ts";

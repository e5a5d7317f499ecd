// The symbols that the linker defines when a program uses them: the starts and ends of its sections and regions.
import { ElfSymbol, SpecialSection, SymbolBinding } from "../object/model.ts";
import { type Layout, Region } from "./layout.ts";
import type { Resolution } from "./resolution.ts";

type Boundary = () => number;

function boundaryNamed(name: string, layout: Layout, baseAddress: number): Boundary | undefined {
  const edge =
    (sectionName: string, isEnd: boolean): Boundary =>
    () => {
      const section = layout.named(sectionName);
      return section === undefined ? baseAddress : section.address + (isEnd ? section.size : 0);
    };
  const end =
    (last: number, field: "end" | "fileEnd"): Boundary =>
    () =>
      layout.span((each) => each.region <= last)![field];
  const array = /^__((?:preinit|init|fini)_array)_(start|end)$/.exec(name);
  if (array !== null) return edge(`.${array[1]}`, array[2] === "end");
  const custom = /^__(start|stop)_(\w+)$/.exec(name);
  if (custom !== null) return layout.named(custom[2]) && edge(custom[2], custom[1] === "stop");
  switch (name) {
    case "_GLOBAL_OFFSET_TABLE_":
      return edge(".got", false);
    case "_DYNAMIC":
      return edge(".dynamic", false);
    case "__ehdr_start":
    case "__executable_start":
      return () => baseAddress;
    case "etext":
    case "_etext":
      return end(Region.Code, "end");
    case "edata":
    case "_edata":
    case "__bss_start":
      return end(Region.Writable, "fileEnd");
    case "end":
    case "_end":
      return end(Region.Writable, "end");
    default:
      return undefined;
  }
}

/** Defines those that are used, and returns the function that gives them their values after layout. */
export function defineBoundaries(resolution: Resolution, layout: Layout, baseAddress: number): () => void {
  const defined = new Map<ElfSymbol, Boundary>();
  for (const global of resolution.globals.values()) {
    const boundary = global.isUndefined ? boundaryNamed(global.name, layout, baseAddress) : undefined;
    if (boundary === undefined) continue;
    global.definition = new ElfSymbol(global.name);
    global.definition.binding = SymbolBinding.global;
    global.definition.special = SpecialSection.Absolute;
    global.isHidden = true;
    defined.set(global.definition, boundary);
  }
  return () => {
    for (const [symbol, boundary] of defined) symbol.value = boundary();
  };
}

// The symbols that the linker defines when a program uses them: the starts and ends of its sections and regions.
import {
  type ElfSection,
  ElfSymbol,
  SectionFlag,
  SymbolBinding,
  SymbolType,
  SymbolVisibility,
} from "../object/model.ts";
import type { LinkRequest } from "./contract.ts";
import { type Layout, Region } from "./layout.ts";
import type { Resolution } from "./resolution.ts";

type Boundary = () => number;

function boundaryNamed(name: string, layout: Layout, isStatic: boolean): Boundary | undefined {
  const edge =
    (sectionName: string, isEnd: boolean): Boundary =>
    () => {
      const section = layout.named(sectionName);
      return section === undefined ? layout.base : section.address + (isEnd ? section.size : 0);
    };
  const end =
    (last: number, field: "end" | "fileEnd"): Boundary =>
    () =>
      layout.span((each) => each.region <= last)![field];
  const array = /^__((?:preinit|init|fini)_array)_(start|end)$/.exec(name);
  if (array !== null) return edge(`.${array[1]}`, array[2] === "end");
  // Without a loader, the C library itself calls the resolvers of indirect functions.
  const resolvers = /^__(rela?)_iplt_(start|end)$/.exec(name);
  if (resolvers !== null && isStatic) return edge(`.${resolvers[1]}.plt`, resolvers[2] === "end");
  const custom = /^__(start|stop)_(\w+)$/.exec(name);
  if (custom !== null) return layout.named(custom[2]) && edge(custom[2], custom[1] === "stop");
  switch (name) {
    case "_GLOBAL_OFFSET_TABLE_":
      return edge(".got", false);
    case "_DYNAMIC":
      return isStatic ? undefined : edge(".dynamic", false);
    case "_TLS_MODULE_BASE_":
      return () => layout.threadBlock?.start ?? 0;
    case "__ehdr_start":
    case "__executable_start":
      return () => layout.base;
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

/**
 * Defines those that are used, and returns the function that gives them their values after layout. Each is stated from
 * the start of some section, such as `anchor`, so that it moves with the program.
 */
export function defineBoundaries(
  { kind }: LinkRequest,
  resolution: Resolution,
  layout: Layout,
  anchor: ElfSection,
): () => void {
  const defined = new Map<ElfSymbol, Boundary>();
  for (const global of resolution.globals.values()) {
    const boundary = global.isUndefined ? boundaryNamed(global.name, layout, kind === "static") : undefined;
    if (boundary === undefined) continue;
    const symbol = new ElfSymbol(global.name);
    symbol.binding = SymbolBinding.global;
    symbol.section = anchor;
    if (global.name === "_TLS_MODULE_BASE_") {
      symbol.type = SymbolType.tls;
      symbol.section = [...resolution.sections.keys()].find(({ flags }) => flags & SectionFlag.Tls) ?? anchor;
    }
    global.definition = symbol;
    global.visibility = SymbolVisibility.hidden;
    defined.set(symbol, boundary);
  }
  return () => {
    for (const [symbol, boundary] of defined) symbol.value = boundary() - layout.addressOf(symbol.section!);
  };
}

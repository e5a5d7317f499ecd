// What the first-party plugins contribute, gathered from their manifests when this package is bundled. It serves
// only to tell the user what to install: no pipeline is derived from it.

/** A first-party plugin. */
export interface CatalogueEntry {
  readonly name: string;
  readonly passes: readonly string[];
  readonly triples: readonly string[];
}

declare const FIRST_PARTY_CATALOGUE: readonly CatalogueEntry[];

/** Every first-party plugin, installed or not. */
export const catalogue: readonly CatalogueEntry[] = FIRST_PARTY_CATALOGUE;

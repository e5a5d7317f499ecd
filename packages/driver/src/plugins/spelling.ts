// Guesses which name a mistyped one was meant to be, by edit distance.

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length];
}

/** The candidate that is nearest to `name`, if one is near enough to be a slip. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  let nearest: string | undefined;
  let least = Infinity;
  for (const candidate of candidates) {
    const distance = editDistance(name, candidate);
    if (distance >= least || distance > Math.max(2, name.length / 3, candidate.length / 3)) continue;
    nearest = candidate;
    least = distance;
  }
  return nearest;
}

/** Whether two names differ only in case, punctuation, the order of their letters, or this many other mistakes. */
export function isSlipOf(name: string, other: string, mistakes = name.replace(/.*\//, "").length < 8 ? 1 : 2): boolean {
  const [a, b] = [name, other].map((text) => text.toLowerCase().replace(/[^a-z\d]/g, ""));
  return editDistance(a, b) <= mistakes || `${[...a].sort()}` === `${[...b].sort()}`;
}

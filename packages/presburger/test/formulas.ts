// Seeded random formulas, each as text and as a predicate that brute force can evaluate.

export function generator(seed) {
  let state = seed * 2654435761 + 1;
  const between = (low, high) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return low + ((state >>> 8) % (high - low + 1));
  };

  function form(names) {
    const factors = names.map(() => (between(0, 2) === 0 ? 0 : between(-3, 3)));
    const constant = between(-4, 4);
    return {
      text: [constant, ...names.map((name, i) => `${factors[i]}*${name}`)].join(" + "),
      at: (point) => factors.reduce((sum, factor, i) => sum + factor * point[i], constant),
    };
  }

  function constraint(names, mayQuantify) {
    const { text, at } = form(names);
    const modulus = between(2, 3);
    switch (between(0, mayQuantify ? 9 : 8)) {
      case 0:
        return { text: `${text} = 0`, holds: (point) => at(point) === 0 };
      case 1:
        return { text: `(${text}) mod ${modulus} = 0`, holds: (point) => at(point) % modulus === 0 };
      case 2:
        return {
          text: `floor((${text})/${modulus}) <= ${names[0]}`,
          holds: (point) => Math.floor(at(point) / modulus) <= point[0],
        };
      case 9: {
        const parts = [0, 1].map(() => constraint([...names, "e"], false));
        return {
          text: `exists (e : -2 <= e <= 2 and ${parts.map((part) => part.text).join(" and ")})`,
          holds: (point) => [-2, -1, 0, 1, 2].some((e) => parts.every((part) => part.holds([...point, e]))),
        };
      }
      default:
        return { text: `${text} >= 0`, holds: (point) => at(point) >= 0 };
    }
  }

  /** A disjunction of conjunctions over the names. */
  return (names) => {
    const some = (most, make) => Array.from({ length: between(1, most) }, make);
    const terms = some(2, () => some(2, () => constraint(names, true)));
    return {
      text: terms.map((term) => `(${term.map(({ text }) => text).join(" and ")})`).join(" or "),
      holds: (point) => terms.some((term) => term.every(({ holds }) => holds(point))),
    };
  };
}

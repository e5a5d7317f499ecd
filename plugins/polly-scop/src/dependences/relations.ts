// The model as named sets and relations, and its dependences by kind.
//
// A memory-based dependence joins any two accesses to a cell. A value-based one has no certain write to that cell
// between them, so a read depends on the write whose value it sees. Both have the same transitive closure and so
// allow the same schedules, which is why the optimizer works from the cheaper ones in `conflicts.ts`.
import { IntegerSet, Parameter, type Piece, type Polyhedron, Relation, type Tuple } from "@ordo/presburger";
import { type Form, minus, offset, unit } from "../form.ts";
import { type Access, commonDepth, type Scop, type Statement } from "../model/scop.ts";
import { allPairs, inOriginalOrder } from "./conflicts.ts";

/** The dependences of a scop, between statement instances. */
export interface Dependences {
  readonly RAW: Relation;
  readonly WAR: Relation;
  readonly WAW: Relation;
}

/** An event is an instance together with one cell that it touches. These lead to its two parts. */
interface Events {
  readonly instance: Relation;
  readonly cell: Relation;
}

const tupleOf = ({ index, loops }: Statement): Tuple => ({ name: `S${index}`, size: loops.length });

/** Builds the sets and relations of one scop. */
export class Relations {
  readonly parameters: readonly Parameter[];
  private readonly scop: Scop;

  constructor(scop: Scop) {
    this.scop = scop;
    this.parameters = scop.space.parameters.map((_, index) => new Parameter(`p${index}`));
  }

  /** A set of parameter values. */
  values(pieces: readonly Polyhedron[]): IntegerSet {
    return new IntegerSet(
      this.parameters,
      pieces.map((polyhedron) => ({ tuples: [], polyhedron })),
    ).coalesce();
  }

  domain(statement: Statement): IntegerSet {
    return new IntegerSet(this.parameters, [{ tuples: [tupleOf(statement)], polyhedron: statement.domain }]).coalesce();
  }

  /** From instances to the values of some forms, of which the last may be exceeded by up to `extent`. */
  private image(statement: Statement, name: string, forms: readonly Form[], extent = 0): Piece {
    const first = this.scop.space.firstIterator + statement.loops.length;
    const width = first + forms.length;
    const constraints = forms.flatMap((form, i) => {
      const excess = minus(unit(width, first + i), form.slice(0, first));
      return [excess, offset(minus([], excess), i === forms.length - 1 ? extent : 0)];
    });
    const columns = unit(statement.domain.width, -1).map((_, column) => (column < first ? column : 0));
    const polyhedron = statement.domain.remap(width, columns).where(constraints);
    return { tuples: [tupleOf(statement), { name, size: forms.length }], polyhedron };
  }

  accesses(kind: Access["kind"], statements = this.scop.statements): Relation {
    const pieces = statements.flatMap((statement) =>
      statement.accesses
        .filter((access) => access.kind === kind)
        .map(({ first, extent }) => this.image(statement, first.array.name, first.subscripts, extent)),
    );
    return new Relation(this.parameters, pieces);
  }

  /** The original order: positions in the text alternate with iterators. */
  schedule(): Relation {
    const { space, statements } = this.scop;
    const pieces = statements.map((statement) => {
      const forms = Array.from({ length: 2 * space.depth + 1 }, (_, i) => {
        const depth = i >> 1;
        if (i % 2 === 1) return unit(space.width, depth < statement.loops.length ? space.firstIterator + depth : -1);
        const first = statements.find((other) => commonDepth(other, statement) > depth) ?? statement;
        return unit(space.width, 0, depth <= statement.loops.length ? first.index : 0);
      });
      return this.image(statement, "", forms);
    });
    return new Relation(this.parameters, pieces);
  }

  /** From each instance to all that run after it. */
  private order(): Relation {
    const { space, statements } = this.scop;
    const pieces = statements.flatMap((source) =>
      statements.flatMap((target) => {
        const second = space.firstIterator + source.loops.length;
        const width = second + target.loops.length;
        const columns = unit(space.width + space.depth, -1).map((_, column) => {
          if (column < space.width) return column < second ? column : 0;
          return column - space.width < target.loops.length ? column - space.width + second : 0;
        });
        return inOriginalOrder(space, { source, target, pairs: allPairs(space, source, target) }).map((pairs) => ({
          tuples: [tupleOf(source), tupleOf(target)],
          polyhedron: pairs.remap(width, columns),
        }));
      }),
    );
    return new Relation(this.parameters, pieces);
  }

  /** The accesses of some kinds as events, so that the several cells of one instance can be told apart. */
  private events(...kinds: Access["kind"][]): Events {
    const first = this.scop.space.firstIterator;
    const accesses = kinds.flatMap((kind) => this.accesses(kind).pieces);
    const [instance, cell] = [0, 1].map((side) => {
      const pieces = accesses.map(({ tuples, polyhedron }) => {
        const event = { name: `${tuples[0].name} ${tuples[1].name}`, size: tuples[0].size + tuples[1].size };
        const width = first + event.size + tuples[side].size;
        const copies = Array.from({ length: tuples[side].size }, (_, i) =>
          minus(unit(width, first + side * tuples[0].size + i), unit(width, first + event.size + i)),
        );
        return { tuples: [event, tuples[side]], polyhedron: polyhedron.widen(width).where([], copies) };
      });
      return new Relation(this.parameters, pieces);
    });
    return { instance, cell };
  }

  dependences(level: "value" | "memory"): Dependences {
    const order = this.order();
    const [reads, writes, certain] = [this.events("read"), this.events("write", "may-write"), this.events("write")];
    const follows = (a: Events, b: Events): Relation => {
      const later = a.instance.andThen(order).andThen(b.instance.inverse());
      return a.cell.andThen(b.cell.inverse()).intersect(later).coalesce();
    };
    const between = (a: Events, b: Events): Relation => {
      const all = follows(a, b);
      const direct = level === "memory" ? all : all.subtract(follows(a, certain).andThen(follows(certain, b)));
      return a.instance.inverse().andThen(direct).andThen(b.instance).coalesce();
    };
    return { RAW: between(writes, reads), WAR: between(reads, writes), WAW: between(writes, writes) };
  }
}

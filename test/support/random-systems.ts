// Random P systems with active membranes.
import fc from 'fast-check';

const OBJECTS = 6;
const object = fc.nat(OBJECTS - 1);
const charge = fc.constantFrom(0, 0, 0, 1, 1, 2);
const counts = (count, maxLength) =>
  fc.uniqueArray(fc.tuple(object, count), { maxLength, selector: ([each]) => each });

/** Mostly one, so that objects are scarce. */
const few = fc.constantFrom(1, 1, 1, 1, 2, 3);

const rule = (labels, multiplicity) =>
  fc
    .record({
      type: fc.constantFrom(
        ...'evolution evolution evolution sendIn sendIn sendIn sendOut sendOut dissolution division division'.split(
          ' ',
        ),
      ),
      label: fc.constantFrom(0, ...labels, ...labels),
      charge,
      object,
      outcomes: fc.array(fc.record({ charge, products: counts(multiplicity, 3) }), {
        minLength: 2,
        maxLength: 2,
      }),
      keepsCharge: fc.nat(5),
    })
    .map(({ keepsCharge, outcomes, ...rest }) => {
      const keeps = rest.type === 'dissolution' || (rest.type === 'evolution' && keepsCharge > 0);
      const first = keeps ? { ...outcomes[0], charge: rest.charge } : outcomes[0];
      return { ...rest, outcomes: rest.type === 'division' ? [first, outcomes[1]] : [first] };
    });

const membrane = (label, count, children) =>
  fc.record({ label, charge, objects: counts(count, 4).map((entries) => new Map(entries)), children });

const tree = (depth, count) =>
  membrane(
    fc.constantFrom(1, 2),
    count,
    depth > 1 ? fc.array(tree(depth - 1, count), { maxLength: 2 }) : fc.constant([]),
  );

/** Jobs of `steps` steps, with `depth` levels below the skin. */
export const activeJobs = ({ depth = 1, steps = 6, children = 12, count = few } = {}) =>
  fc.noBias(
    fc
      .record({
        rules: fc.array(rule([1, 2], few), { minLength: 10, maxLength: 45, size: 'max' }),
        skin: membrane(
          fc.constant(0),
          fc.integer({ min: 1, max: children }),
          fc.array(tree(depth, count), { minLength: 1, maxLength: children, size: 'max' }),
        ),
        choice: fc.constantFrom('first', 'random'),
        seed: fc.maxSafeNat(),
      })
      .map(({ rules, skin, choice, seed }) => ({
        system: { objects: [...'abcdef'], labels: ['0', '1', '2'], skin, rules, places: [] },
        ...{ choice, seed, steps, overrides: {}, sources: [], csvFiles: [], recorded: { populations: [] } },
      })),
  );

const CROWD = { bands: 6, width: 6 };
const CROWD_OBJECTS = Array.from({ length: CROWD.bands * CROWD.width }, (_, rank) => `x${rank}`);

/** Under one charge, the objects of a band have no rule, or each becomes its like in another band. */
const bandRules = fc
  .array(fc.option(fc.nat(CROWD.bands - 1), { freq: 3 }), {
    minLength: 3 * CROWD.bands,
    maxLength: 3 * CROWD.bands,
  })
  .map((targets) =>
    targets.flatMap((target, at) =>
      Array.from({ length: target === null ? 0 : CROWD.width }, (_, rank) => ({
        type: 'evolution',
        label: 1,
        charge: at % 3,
        object: OBJECTS + Math.floor(at / 3) * CROWD.width + rank,
        outcomes: [{ charge: at % 3, products: [[OBJECTS + target * CROWD.width + rank, 1]] }],
      })),
    ),
  );

/** Likewise, but each child also holds long runs of objects that are alike, and the other rules may name those. */
export const crowdedJobs = (options) => {
  const crowd = fc.nat(CROWD_OBJECTS.length - 1).map((rank) => OBJECTS + rank);
  const others = fc.array(fc.tuple(rule([1], few), crowd), { minLength: 3, maxLength: 6 });
  const sizes = fc.array(few, {
    minLength: CROWD_OBJECTS.length,
    maxLength: CROWD_OBJECTS.length,
  });
  return fc
    .noBias(fc.tuple(activeJobs(options), bandRules, others, sizes))
    .map(([{ system, ...job }, bands, others, sizes]) => {
      const held = sizes.map((size, rank) => [OBJECTS + rank, size]);
      const children = system.skin.children.map((child, rank) => ({
        ...child,
        label: 1,
        objects: new Map([...child.objects, ...held.slice(rank % 5)]),
      }));
      const rules = [...others.map(([each, object]) => ({ ...each, object })), ...system.rules, ...bands];
      const objects = [...system.objects, ...CROWD_OBJECTS];
      return { ...job, system: { ...system, objects, rules, skin: { ...system.skin, children } } };
    });
};

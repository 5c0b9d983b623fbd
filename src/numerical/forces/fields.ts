// All the forces of an agent's partition.
import type { PhaseTimer } from '../../base/timing/phases.js';
import type { ReplyOf } from '../../wire/calls.js';
import type { PartitionSetup } from '../engines/engine.js';
import type { SensingEngine } from '../neighbours/engine.js';
import type { Moment } from '../roaming/engine.js';
import type { Mesh } from '../roaming/parcels.js';
import { Exchange } from './exchange.js';
import { Field } from './field.js';
import { EngineHolder } from './holders.js';
import { measure } from './measure.js';
import type { MEASURE } from './messages.js';
import { Method } from './method.js';
import { forcesIn, populationOf, ROLES } from './plan.js';
import { StageTimer } from './stages.js';

export class Fields {
  readonly timer: StageTimer;
  readonly #fields: Field[] = [];

  private constructor(
    private readonly engine: SensingEngine,
    private readonly setup: PartitionSetup,
    phases: PhaseTimer,
  ) {
    this.timer = new StageTimer(phases);
  }

  static async open(engine: SensingEngine, setup: PartitionSetup, phases: PhaseTimer): Promise<Fields> {
    const fields = new Fields(engine, setup, phases);
    try {
      for (const force of forcesIn(setup.plan)) {
        const method = new Method(force, setup.plan.precision);
        const [sources, targets] = ROLES.map(
          (role) => new EngineHolder(engine, setup, populationOf(force, role), force[role]),
        );
        fields.#fields.push(
          new Field(method, await engine.openForce(force, method, { sources, targets }), fields.timer),
        );
      }
    } catch (error) {
      fields.close();
      throw error;
    }
    return fields;
  }

  /** Puts the pulls that this step reads into its replicas' columns. */
  async sum(moment: Moment, mesh: Mesh | undefined): Promise<void> {
    const { plan } = this.setup;
    for (const [rank, { of, cycle }] of forcesIn(plan).entries()) {
      if ((moment.step - 1) % cycle > 0) continue;
      // A grid's mass may be a variable that its steps leave in the planes.
      if (plan.populations[of].sensing?.published.length) await this.engine.copy('withdraw', moment.side);
      await this.#fields[rank].sum(moment, new Exchange(mesh, moment.step));
    }
    this.timer.enter();
  }

  measure(force: number): Promise<ReplyOf<typeof MEASURE>> {
    return measure(this.#fields[force], (method, pairs) => this.engine.openSummer(method, pairs));
  }

  close(): void {
    for (const { engine } of this.#fields) engine.close();
  }
}

// Whether `vesicle profile` can be trusted: its timers, the wire that it measures, and its predictions.
import { basename } from 'node:path';
import type { Profile } from '../coordinator/profile/findings.js';
import { median, randomFloats } from '../coordinator/profile/statistics.js';
import { Agent } from '../node-agent/agent.js';
import { systemClock } from '../src/base/timing/clock.js';
import { PhaseTimer } from '../src/base/timing/phases.js';
import { formatCount, formatPercent, formatSeconds, formatSize } from '../src/base/words.js';
import { startInProcessAgents } from '../src/run/in-process-agents.js';
import type { Asked } from '../src/run/settings.js';
import { studyWire } from '../src/run/wire-study/study-wire.js';
import { isOf, linkName, type Point } from '../src/run/wire-study/wire-study.js';
import { decode, encode, type CodecName } from '../src/wire/codecs.js';
import {
  against,
  COMMAND,
  execute,
  printTable,
  projectPath,
  times,
  verdict,
  workloadPath,
} from './harness.js';
import { loadSwarm, runSwarm } from './runs.js';

const MOST_TIMER_COST = 0.02;
const LEAST_OF_RAW = 0.9;
const LEAST_OVER_JSON = 100;
const MOST_PREDICTION_ERROR = 0.25;

/** Of one change of phase, on the real clock. */
function changeSeconds(): number {
  const [timer, turns] = [new PhaseTimer(systemClock), 1e6];
  const startMs = performance.now();
  for (let turn = 0; turn < turns; turn++) timer.enter(turn % 2 === 0 ? 'compute' : 'wait');
  return (performance.now() - startMs) / 1000 / turns;
}

/** The cost is far below the noise between two runs, so it is counted: every reading of the clock, at the cost of a change of phase. */
async function timerRow(title: string, replicas: number, steps: number, options: Asked): Promise<string[]> {
  const job = await loadSwarm(workloadPath('feedback.yaml'), { replicas: [String(replicas)], steps });
  let readings = 0;
  const clock = { ...systemClock, nowMs: () => (readings++, systemClock.nowMs()) };
  const { time } = await runSwarm(job, {
    ...options,
    clock,
    agents: startInProcessAgents([new Agent(clock)]),
  });
  const cost = (readings * changeSeconds()) / time.seconds;
  return [
    title,
    formatSeconds(time.seconds / steps),
    (readings / steps).toFixed(0),
    `${(100 * cost).toFixed(2)}%`,
    verdict(cost < MOST_TIMER_COST),
  ];
}

export async function timers(hasGpu: boolean): Promise<void> {
  printTable("feedback.yaml: the timers' cost in one process", [
    ['', 'step', 'readings a step', 'cost', 'under 2%'],
    await timerRow('cpu, 65,536 replicas', 65_536, 2000, { backend: 'cpu' }),
    await timerRow('cpu, 4,096 replicas, one thread', 4096, 5000, { backend: 'cpu', threads: 1 }),
    await timerRow('cpu, one replica', 1, 20_000, { backend: 'cpu', threads: 1 }),
    ...(hasGpu ? [await timerRow('gpu, 4,194,304 replicas', 4_194_304, 2000, { backend: 'gpu' })] : []),
  ]);
}

function codecSeconds(values: Float64Array | Float32Array, codec: CodecName): number {
  const timings = Array.from({ length: 7 }, () => {
    const startMs = performance.now();
    decode(encode({ values }, codec));
    return (performance.now() - startMs) / 1000;
  });
  return median(timings);
}

export async function wire(): Promise<void> {
  const sizes = [2 ** 20, 2 ** 23, 2 ** 26];
  const { points } = await studyWire({
    codecs: ['typed'],
    sizes,
    repeats: 9,
    pointSeconds: 0.5,
    limitSeconds: Infinity,
  });
  const ratios = points.filter(isOf<Point>({ codec: 'typed' })).map((point) => {
    const { transport, curve, type, shape, bytes } = point;
    const raw = points.find(isOf<Point>({ codec: 'raw', transport, curve, type, shape, bytes })) ?? point;
    return { title: `${linkName(point)}, ${shape}`, bytes, ratio: raw.seconds / point.seconds };
  });
  printTable(
    "typed's speed against raw ZeroMQ frames: the median of bytes, f32 and f64, and the least single point",
    [
      ['', ...sizes.map(formatSize), 'least median', 'target', '', 'least point'],
      ...[...new Set(ratios.map(({ title }) => title))].map((title) => {
        const own = ratios.filter((each) => each.title === title);
        const medians = sizes.map((size) =>
          median(own.filter(({ bytes }) => bytes === size).map(({ ratio }) => ratio)),
        );
        return [
          title,
          ...medians.map(times),
          ...against(Math.min(...medians), LEAST_OF_RAW),
          times(Math.min(...own.map(({ ratio }) => ratio))),
        ];
      }),
    ],
  );

  printTable('Encoding and decoding a million floats', [
    ['', 'typed', 'json', 'typed is', 'target', ''],
    ...[new Float32Array(1e6), new Float64Array(1e6)].map(randomFloats).map((values) => {
      const [typed, json] = [codecSeconds(values, 'typed'), codecSeconds(values, 'json')];
      return [
        `f${8 * values.BYTES_PER_ELEMENT}`,
        formatSeconds(typed),
        formatSeconds(json),
        ...against(json / typed, LEAST_OVER_JSON),
      ];
    }),
  ]);
}

function predictionRows(file: string, replicas: number): string[][] {
  const flags = [
    '--agents',
    '1,2,4,8',
    '--threads',
    '1',
    '--codec',
    'typed',
    '--backend',
    'cpu',
    '--precision',
    'f64',
    '--repeat',
    '5',
  ];
  const { predicted } = JSON.parse(
    execute(process.execPath, [
      COMMAND,
      'profile',
      file,
      '--replicas',
      String(replicas),
      '--json',
      ...flags,
    ])[0],
  ) as Profile;
  return predicted.predictions.flatMap(({ nodes, stepSeconds, measuredStepSeconds: measured }) => {
    if (!measured || predicted.fittedOn.includes(nodes)) return [];
    const error = stepSeconds / measured - 1;
    return [
      [
        `${basename(file)}, ${formatCount(replicas)}`,
        String(nodes),
        formatSeconds(stepSeconds),
        formatSeconds(measured),
        formatPercent(error),
        verdict(Math.abs(error) <= MOST_PREDICTION_ERROR),
      ],
    ];
  });
}

export function costModel(): void {
  printTable('The cost model, fitted on 1 and 2 agents of one thread, against 4 and 8', [
    ['', 'agents', 'predicted', 'measured', 'error', 'within 25%'],
    ...predictionRows(workloadPath('independent.yaml'), 262_144),
    ...predictionRows(workloadPath('feedback.yaml'), 262_144),
    ...predictionRows(projectPath('examples/arena.yaml'), 16_384),
    // Here the exchange is nearly all of a step.
    ...predictionRows(workloadPath('feedback.yaml'), 2048),
  ]);
}

// The parts of ECharts that the pages use. A new kind of chart must be added in esbuild.config.js.
import { createRequire } from 'node:module';
import type * as ECharts from 'echarts';

export const echarts = createRequire(import.meta.url)('#programs/echarts') as Pick<
  typeof ECharts,
  'format' | 'init'
>;

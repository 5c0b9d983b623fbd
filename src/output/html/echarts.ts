// ECharts, as its build in one file. Its modules would take five times as long to load.
import { createRequire } from 'node:module';
import type * as ECharts from 'echarts';

export const echarts = createRequire(import.meta.url)('echarts') as typeof ECharts;

// Draws the charts of a page, and draws them again for another width, another theme or paper.
import { BarChart, HeatmapChart, LineChart } from 'echarts/charts';
import { GridComponent, TooltipComponent, VisualMapContinuousComponent } from 'echarts/components';
import { getInstanceByDom, init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import type { Chart } from '../html/chart-data.js';
import { optionOf } from './chart-options.js';
import { element } from './elements.js';

use([
  BarChart,
  HeatmapChart,
  LineChart,
  GridComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
  SVGRenderer,
]);

/** In pixels, of which an A4 page has about 700 across. */
const ON_PAPER = { full: { width: 700, height: 300 }, small: { width: 345, height: 220 } };

export const chartsIn = (root: ParentNode): HTMLElement[] => [
  ...root.querySelectorAll<HTMLElement>('.chart'),
];

const chartOf = ({ dataset }: HTMLElement): Chart => JSON.parse(dataset.chart ?? '') as Chart;

export function draw(place: HTMLElement): void {
  const chart = getInstanceByDom(place) ?? init(place, null, { renderer: 'svg' });
  chart.resize();
  chart.setOption(optionOf(chartOf(place), place.clientWidth), { replaceMerge: ['series'] });
}

/** It also tells of each chart's first size. */
const resizing = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) if (contentRect.width > 0) draw(target as HTMLElement);
});

/** A page may have hundreds, so only those near the window are kept up. */
const nearing = new IntersectionObserver(
  (entries) =>
    entries.forEach(({ target, isIntersecting }) =>
      resizing[isIntersecting ? 'observe' : 'unobserve'](target),
    ),
  { rootMargin: '300% 0px' },
);

export function drawChartsIn(root: ParentNode): void {
  for (const place of chartsIn(root)) nearing.observe(place);
}

const redraw = (): void => chartsIn(document).filter(getInstanceByDom).forEach(draw);

export function forget(place: HTMLElement): void {
  nearing.unobserve(place);
  resizing.unobserve(place);
  getInstanceByDom(place)?.dispose();
}

/** The page is laid out for paper only after this, so it is drawn at a set size and then scaled. */
function printed(place: HTMLElement): HTMLElement {
  const { width, height } = ON_PAPER[place.closest('.grid') ? 'small' : 'full'];
  const chart = init(null, null, {
    renderer: 'svg',
    ssr: true,
    width,
    height: parseInt(place.style.height) || height,
  });
  chart.setOption(optionOf(chartOf(place), width));
  const picture = new DOMParser().parseFromString(chart.renderToSVGString(), 'text/html');
  chart.dispose();
  return element('div', 'printed', ...picture.body.children);
}

export function redrawWhenNeeded(): void {
  const { classList } = document.documentElement;
  let folded: HTMLDetailsElement[] = [];
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
  addEventListener('beforeprint', () => {
    if (classList.contains('printing')) return;
    classList.add('printing');
    folded = [...document.querySelectorAll('details')].filter(({ open }) => !open);
    for (const each of folded) each.open = true;
    for (const place of chartsIn(document)) place.after(printed(place));
  });
  addEventListener('afterprint', () => {
    classList.remove('printing');
    for (const each of folded) each.open = false;
    for (const each of document.querySelectorAll('.printed')) each.remove();
    redraw();
  });
}

// A progress bar, where standard error is a terminal.
import type { SingleBar } from 'cli-progress';
import { MAX_COUNT } from '../base/limits.js';
import { formatCount } from '../base/words.js';

export interface Progress {
  /** The remark follows the bar. */
  readonly update: (step: number, remark?: string) => void;
  /** Clears the line. The next update brings the bar back. */
  readonly stop: () => void;
}

const isTerminal = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

export async function createProgress(steps: number, noun = 'step'): Promise<Progress | undefined> {
  if (!isTerminal()) return undefined;
  const { default: cliProgress } = await import('cli-progress');
  const bar: SingleBar = new cliProgress.SingleBar(
    {
      // A run that only `stop` ends has no length to show.
      format:
        steps === MAX_COUNT
          ? 'step {step}, {duration_formatted}'
          : `{bar} ${noun} {step} of ${formatCount(steps)}, {eta_formatted} left{remark}`,
      barsize: 30,
      etaAsynchronousUpdate: false,
      clearOnComplete: true,
      // Cut long lines, and so leave the terminal's own wrapping alone.
      linewrap: true,
    },
    cliProgress.Presets.shades_classic,
  );
  let shownMs = -Infinity;
  return {
    update(step, remark = '') {
      // The estimate of the time left looks at the last few updates, so they must span some time.
      if (performance.now() - shownMs < 100) return;
      if (shownMs < 0) bar.start(steps, step, { step: formatCount(step), remark });
      else bar.update(step, { step: formatCount(step), remark });
      shownMs = performance.now();
    },
    stop() {
      bar.stop();
      shownMs = -Infinity;
    },
  };
}

/** One line that says what is being done, where standard error is a terminal. */
export function createStatusLine(): { readonly show: (text: string) => void; readonly clear: () => void } {
  const { stderr } = process;
  const show = (text: string): void => {
    if (!isTerminal()) return;
    stderr.cursorTo(0);
    stderr.write(text.slice(0, (stderr.columns || Infinity) - 1));
    stderr.clearLine(1);
  };
  return { show, clear: () => show('') };
}

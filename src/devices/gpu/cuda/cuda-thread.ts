// Makes one slow call of the driver, and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { DriverError, koffi, loadDriver } from './driver.js';
import { SLOW_CALLS, type Answer, type SlowCalls } from './slow-calls.js';

const { name, operand } = workerData as { name: keyof SlowCalls; operand: never };

// The driver's compiler runs on this stack.
koffi().config({ sync_stack_size: 2 ** 24 });

function answer(): Answer<unknown> {
  try {
    return { result: SLOW_CALLS[name](loadDriver(), operand) };
  } catch (error) {
    if (error instanceof DriverError) return { status: error.status, message: error.message };
    throw error;
  }
}

parentPort?.postMessage(answer());

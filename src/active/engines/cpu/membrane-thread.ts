// A helper thread of the cpu engine for active membranes.
import { helpTeam } from '../../../devices/threads/helper.js';
import { membraneWork } from './kernels.js';

helpTeam(membraneWork);

// The program of a thread that sums a force.
import { helpTeam } from '../../../devices/threads/helper.js';
import { forceWork } from './force-work.js';

helpTeam(forceWork);

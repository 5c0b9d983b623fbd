// The program of a thread that steps blocks.
import { helpTeam } from '../../../devices/threads/helper.js';
import { blockWork } from './block-work.js';

helpTeam(blockWork);

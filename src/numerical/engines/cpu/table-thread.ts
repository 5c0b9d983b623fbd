// The program of a thread that runs batches of tables.
import { helpTeam } from '../../../devices/threads/helper.js';
import { tableWork } from './table-work.js';

helpTeam(tableWork);

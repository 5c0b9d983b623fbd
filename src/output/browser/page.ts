// The script of every page.
import { drawChartsIn, redrawWhenNeeded } from './charts.js';
import { follow } from './live.js';
import { Player } from './player.js';

const root = document.querySelector<HTMLElement>('.player');
const player = root ? new Player(root) : undefined;
if ('live' in document.body.dataset) follow(player);
else void player?.loadOwnFrames();
drawChartsIn(document.body);
redrawWhenNeeded();

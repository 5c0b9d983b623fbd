// wall-follower.pep in a control loop of your own, through the library.
//
//   node examples/control-loop.js
//
// Expect the robot to start 0.8 from the wall, and to settle at 0.3.
import { load } from 'vesicle';

const system = await load(new URL('wall-follower.pep', import.meta.url));
const controller = await system.open();
let [distance, heading] = [0.8, 0];
for (let tick = 0; tick <= 100; tick++) {
  if (tick % 20 === 0) console.log(`tick ${tick}: ${distance.toFixed(3)} from the wall`);

  // The sensor looks a little ahead. Each step consumes what it reads, so the gains are set anew.
  await controller.set({ side: distance - 0.7 * Math.sin(heading), front: 2, target: 0.3 });
  await controller.step();
  await controller.set({ cruise: 1, gain: 2 });
  await controller.step();
  const [left, right] = [await controller.get('leftWheel'), await controller.get('rightWheel')];

  heading += 0.1 * (left - right);
  distance -= 0.05 * (left + right) * Math.sin(heading);
}
await controller.close();

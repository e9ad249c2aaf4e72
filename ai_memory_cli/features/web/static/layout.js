// Where things lie on the map: each folder is a disc, and its dots wind outwards like a sunflower's seeds.
// The unit is about half the distance between two dots.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const TRIES = 36; // places tried around each disc

/** Give every folder `x`, `y` and `radius`, and every dot `x` and `y`. Returns the box around them all. */
export function layOut({ folders, dots }, aspect) {
  for (const folder of folders) folder.dots = [];
  for (const dot of dots) folders[dot.folder].dots.push(dot);
  // Room between the discs, for their names.
  const gap = Math.max(1.2, Math.sqrt(dots.length) / (folders.length > 40 ? 30 : 7));
  const placed = [];
  for (const folder of folders) {
    folder.radius = Math.sqrt(folder.dots.length) * 1.1 + 1.3;
    Object.assign(folder, nearestFreePlace(folder.radius + gap, placed, aspect));
    placed.push(folder);
    folder.dots.forEach((dot, number) => {
      const { distance, angle } = seed(number, folder.dots.length);
      dot.x = folder.x + distance * Math.cos(angle);
      dot.y = folder.y + distance * Math.sin(angle);
    });
  }
  const reach = (axis, sign) => sign * Math.max(0, ...folders.map((disc) => sign * disc[axis] + disc.radius));
  return { left: reach("x", -1), right: reach("x", 1), top: reach("y", -1), bottom: reach("y", 1) };
}

/** Where one of a folder's dots lies from its centre. A handful look better in a ring. */
function seed(number, total) {
  if (total > 7) return { distance: Math.sqrt(number + 0.5) * 1.1, angle: number * GOLDEN_ANGLE };
  return { distance: total > 1 ? Math.sqrt(total) * 0.92 : 0, angle: (number / total - 0.25) * 2 * Math.PI };
}

function nearestFreePlace(room, placed, aspect) {
  let best = { x: 0, y: 0 };
  let least = Infinity;
  for (const beside of placed) {
    for (let turn = 0; turn < TRIES; turn++) {
      const angle = (2 * Math.PI * turn) / TRIES;
      const x = beside.x + (beside.radius + room) * Math.cos(angle);
      const y = beside.y + (beside.radius + room) * Math.sin(angle);
      const cost = (x / aspect) ** 2 + y ** 2;
      const clear = (disc) => (disc.x - x) ** 2 + (disc.y - y) ** 2 >= (disc.radius + room - 0.01) ** 2;
      if (cost < least && placed.every(clear)) [best, least] = [{ x, y }, cost];
    }
  }
  return best;
}

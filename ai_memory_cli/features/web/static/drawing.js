// Painting the map and the bars under it.

const MAX_LINES = 1500; // of more links than this in view, an even sample is drawn
const MAX_STAMPS = 3000; // more dots than this in view are specks, and only their folders are joined
const TITLES_FROM = 36; // the scale at which dots are named

/** How a page looks on a day: its class in base.css. */
export function markOf({ kind, fades, goes }, day, { soon, later }) {
  if (kind !== "decays") return kind;
  if (goes !== null && goes <= day) return day ? "gone" : "due";
  if (fades !== null && fades <= day) return "held";
  const left = (goes ?? Infinity) - day;
  return left <= soon ? "soon" : left <= later ? "later" : "far";
}

export const folderName = ({ name }) => ({ "": "Top level", "*": "Other folders" })[name] ?? name.slice(0, -1);
export const dotRadius = ({ scale }) => Math.min(scale * 0.68, 7.5 + scale / 15);

const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue(`--${name}`);

/** A cleared pen that measures in CSS pixels. */
function penFor(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

export function drawMap(canvas, map, camera, day, hovered) {
  const pen = penFor(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  for (const thing of [...map.folders, ...map.dots]) thing.at = camera.onCanvas(thing);
  for (const dot of map.dots) {
    dot.mark = markOf(dot, day, map);
    dot.inView = dot.at.x > -30 && dot.at.x < width + 30 && dot.at.y > -30 && dot.at.y < height + 30;
  }
  const dots = map.dots.filter((dot) => dot.inView);
  const radius = dotRadius(camera);

  pen.fillStyle = colour("wash");
  for (const { at, radius } of map.folders) {
    pen.beginPath();
    pen.arc(at.x, at.y, radius * camera.scale, 0, 2 * Math.PI);
    pen.fill();
  }
  if (dots.length > MAX_STAMPS || map.perDot > 1) drawBridges(pen, map, camera);
  else drawLinks(pen, map);
  drawDots(pen, dots, radius);
  drawNames(pen, map.folders, camera.scale >= TITLES_FROM || map.dots.length <= 60 ? dots : [], camera.scale, radius);
  if (hovered) drawHovered(pen, hovered, map, radius);
}

/** Bowed, so that it does not seem to end at each dot that lies in a row with its own. */
function line(pen, from, to) {
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  const bow = from.x < to.x ? 0.12 : -0.12; // the same curve in both directions
  pen.quadraticCurveTo((from.x + to.x) / 2 + (to.y - from.y) * bow, (from.y + to.y) / 2 - (to.x - from.x) * bow, to.x, to.y);
  pen.stroke();
}

function drawLinks(pen, { dots, links }) {
  const shown = links.length <= MAX_LINES ? links : links.filter(([from, to]) => dots[from].inView && dots[to].inView);
  pen.strokeStyle = colour("quiet");
  pen.globalAlpha = Math.max(0.1, Math.min(0.3, 3.5 / Math.sqrt(shown.length)));
  for (let number = 0; number < shown.length; number += Math.ceil(shown.length / MAX_LINES)) {
    const [from, to] = shown[number].map((end) => dots[end]);
    if (from.mark !== "gone" && to.mark !== "gone") line(pen, from.at, to.at);
  }
  pen.globalAlpha = 1;
}

function drawBridges(pen, { folders, bridges }, camera) {
  pen.strokeStyle = colour("quiet");
  pen.globalAlpha = 0.18;
  for (const bridge of bridges) {
    const [from, to] = [folders[bridge.from], folders[bridge.to]];
    pen.lineWidth = 0.5 + (bridges.length < 20 ? 4 : 0.5) * (bridge.links / bridges[0].links);
    line(pen, edge(from, to, camera), edge(to, from, camera));
  }
  pen.globalAlpha = 1;
}

/** The point on a folder's rim that faces another folder. */
function edge(folder, other, camera) {
  const share = folder.radius / Math.hypot(other.x - folder.x, other.y - folder.y);
  return camera.onCanvas({ x: folder.x + (other.x - folder.x) * share, y: folder.y + (other.y - folder.y) * share });
}

/** Each mark is drawn once and then stamped, which is far quicker than thousands of paths. */
function drawDots(pen, dots, radius) {
  if (dots.length > MAX_STAMPS) return drawSpecks(pen, dots, radius);
  const size = 2 * Math.ceil(radius * 1.3 * devicePixelRatio + 1);
  const side = size / devicePixelRatio;
  const stamps = {};
  for (const { mark, at } of dots) {
    stamps[mark] ??= stamp(mark, radius * devicePixelRatio, size);
    pen.drawImage(stamps[mark], at.x - side / 2, at.y - side / 2, side, side);
  }
}

/** Where dots are too many and too small to show a shape, plain squares keep a drag smooth. */
function drawSpecks(pen, dots, radius) {
  let inPen, side;
  for (const { mark, at } of dots) {
    if (mark !== inPen) {
      pen.fillStyle = colour((inPen = mark));
      side = radius * ({ gone: 1, alone: 1.3, due: 2.4, held: 2.2 }[mark] ?? 1.9);
    }
    pen.fillRect(at.x - side / 2, at.y - side / 2, side, side);
  }
}

function stamp(mark, radius, size) {
  const pen = new OffscreenCanvas(size, size).getContext("2d");
  pen.translate(size / 2, size / 2);
  pen.fillStyle = pen.strokeStyle = colour(mark);
  if (mark === "due") pen.rotate(Math.PI / 4);
  if (mark === "archived") pen.scale(1, 0.55);
  if (["due", "protected", "archived"].includes(mark)) pen.rect(-0.88 * radius, -0.88 * radius, 1.76 * radius, 1.76 * radius);
  else pen.arc(0, 0, radius * ({ alone: 0.65, held: 0.78, gone: 0.8 }[mark] ?? 1), 0, 2 * Math.PI);
  pen.lineWidth = mark === "held" ? radius * 0.45 : Math.max(0.6, radius * 0.14);
  if (mark === "held" || mark === "gone") pen.stroke();
  else pen.fill();
  return pen.canvas.transferToImageBitmap();
}

/** Folders' names, then pages', leaving out any that would lie on another. A folder's `label` says where its name is. */
function drawNames(pen, folders, dots, scale, radius) {
  const taken = [];
  const write = (text, x, y, room) => {
    const fits = Math.max(7, Math.floor(room / 6));
    if (text.length > fits) text = `${text.slice(0, fits - 1).trimEnd()}…`;
    const half = pen.measureText(text).width / 2 + 2;
    if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 13)) return;
    taken.push({ x, y, half });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
    return taken.at(-1);
  };
  Object.assign(pen, { textAlign: "center", lineJoin: "round", lineWidth: 3, strokeStyle: colour("paper") });
  Object.assign(pen, { font: `600 12px ${style.fontFamily}`, fillStyle: colour("ink") });
  for (const folder of folders) {
    const reach = folder.radius * scale;
    const name = folderName(folder);
    const room = 2 * reach + 50;
    const shown = name.length * 6 > room ? name.split("/").at(-1) : name;
    folder.label = (folders.length <= 40 || reach > 26) && write(shown, folder.at.x, folder.at.y - reach - 5, room);
  }
  if (scale < 22) return;
  Object.assign(pen, { font: `11px ${style.fontFamily}`, fillStyle: colour("quiet"), strokeStyle: colour("wash") });
  for (const { title, at, mark } of dots) if (mark !== "gone") write(title, at.x, at.y + radius + 12, 2.6 * scale);
}

function drawHovered(pen, dot, { dots, links }, radius) {
  const neighbours = links.flatMap(([from, to]) => (dots[from] === dot ? [dots[to]] : dots[to] === dot ? [dots[from]] : []));
  Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 1, globalAlpha: neighbours.length > 50 ? 0.25 : 0.7 });
  for (const other of neighbours) line(pen, dot.at, other.at);
  pen.globalAlpha = 1;
  drawDots(pen, [...neighbours, dot], Math.max(radius, 3));
  pen.lineWidth = 1.5;
  pen.beginPath();
  pen.arc(dot.at.x, dot.at.y, Math.max(radius, 3) * 1.25 + 2, 0, 2 * Math.PI);
  pen.stroke();
}

/** How many pages go in each stretch of days. Those that are gone by `day` are coloured. */
export function drawBars(canvas, tally, day, lastDay) {
  const pen = penFor(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const days = Math.ceil(lastDay / (width / 8));
  const bars = new Map();
  for (const { goes, pages } of tally) {
    if (goes === null || goes > lastDay) continue;
    const end = Math.ceil(goes / days) * days;
    bars.set(end, (bars.get(end) ?? 0) + pages);
  }
  const most = Math.max(...bars.values());
  for (const [end, pages] of bars) {
    const tall = Math.max(2, Math.sqrt(pages / most) * height); // the root, so that a backlog does not flatten the rest
    pen.fillStyle = colour(end <= day ? "due" : "alone");
    pen.fillRect(Math.min(end / lastDay, 1) * (width - 5), height - tall, 5, tall);
  }
}

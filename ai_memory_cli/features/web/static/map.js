// The map's view: loading it, pointing at it, the date, and the panel beside it.

import { Camera } from "/static/camera.js";
import { drawBars, drawMap, folderName, markOf } from "/static/drawing.js";
import { offerTrial } from "/static/half-life.js";
import { layOut } from "/static/layout.js";
import { $, $$, asked, count, latest, onKeys, request, url } from "/static/shared.js";

const LISTED = 5;
const canvas = $("#map");
const slider = $("#day");
const camera = new Camera(canvas, () => point(null));
const folder = asked("folder");
let halfLife = asked("half_life"); // null for the vault's own
let day = Math.max(0, parseInt(asked("day")) || 0);
let map, savedMap, box, hovered, frame;

const fetchMap = async (half_life, rough) => (await request(url("/map.json", { folder, half_life, rough }))).json();
const goneBy = ({ tally }) => tally.reduce((sum, { goes, pages }) => sum + (goes !== null && goes <= day ? pages : 0), 0);
const remember = () => history.replaceState(null, "", url("/", { folder, day: day || null, half_life: halfLife }));

function date(days, month = "long") {
  const format = { day: "numeric", month, year: "numeric", timeZone: "UTC" };
  return new Date(Date.parse(map.today) + days * 864e5).toLocaleDateString("en-GB", format);
}

/** A large vault comes roughly at first, which is quicker. The saved settings' map is kept to compare with. */
const load = latest(async () => {
  const tried = halfLife;
  show(!tried && savedMap ? savedMap : await fetchMap(tried, "yes"), tried);
  if (map.rough && tried === halfLife) show(await fetchMap(tried), tried);
  if (!savedMap || savedMap.rough) savedMap = await fetchMap(null);
  showDay();
});

function show(loaded, tried) {
  const first = !map;
  map = loaded;
  if (!tried) savedMap = map;
  $("#loading").hidden = true;
  $("#rough").hidden = !map.rough;
  const days = map.tally.map(({ goes }) => goes ?? 0);
  const last = Math.max(day, Math.min(days.reduce((a, b) => Math.max(a, b), 0), 1825));
  slider.max = Math.max(120, Math.ceil(last / 60) * 60);
  slider.value = day;
  const ticks = [0, 1, 2, 3, 4].map((quarter) => date((slider.max * quarter) / 4, "short"));
  $("#ticks").replaceChildren(...ticks.map((text, i) => element("span", { textContent: i ? text : "Today" })));
  $("#no-pages").hidden = map.dots.length > 0;
  $("#grouped").hidden = map.perDot === 1;
  $("#grouped").textContent = `A dot stands for up to ${count(map.perDot)}. Click a folder to see each of its own.`;
  arrange(first);
  showDay();
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function arrange(fit) {
  box = layOut(map, canvas.clientWidth / canvas.clientHeight);
  if (fit) camera.fit(box);
  point(null);
}

function draw() {
  frame ??= requestAnimationFrame(() => {
    frame = null;
    if (!map) return;
    drawMap(canvas, map, camera, day, hovered);
    drawBars($("#bars"), map.tally, day, Number(slider.max));
    canvas.dataset.day = day;
  });
}

function showDay() {
  const counts = {};
  for (const fate of map.tally) {
    const mark = markOf(fate, day, map);
    counts[mark] = (counts[mark] ?? 0) + fate.pages;
  }
  for (const row of $$("#legend li")) {
    const { mark } = row.dataset;
    $("b", row).textContent = (counts[mark] ?? 0).toLocaleString("en");
    row.classList.toggle("none", !counts[mark]);
    row.hidden = mark === (day ? "due" : "gone");
  }
  const gone = goneBy(map);
  const total = map.folders.reduce((sum, { pages }) => sum + pages, 0);
  const verb = day ? "gone by then" : `${gone === 1 ? "goes" : "go"} at the next sweep`;
  $("#date").textContent = slider.ariaValueText = date(day);
  $("#ahead").textContent = day ? `in ${count(day, "day")}, if nothing is read or edited` : "Today. Drag to see a later day.";
  $("#headline").textContent = `${gone ? count(gone) : "No pages"} ${verb}`;
  $("#subline").textContent = total ? `${(total - gone).toLocaleString("en")} of ${count(total)} stay.` : "";
  $("#no-tiers").hidden = !total || counts.alone !== total;
  $("#to-triage").hidden = !gone || map !== savedMap;
  $("#to-triage").href = url("/triage", { within: day, folder });
  if (savedMap && map !== savedMap) $("#effect").textContent = `With the saved half-life, ${count(goneBy(savedMap))} would go ${day ? "by then" : "now"}.`;
  else $("#effect")?.replaceChildren();
  // The last to go come first: they are the ones that this day, or this half-life, decides.
  const going = map.dots.filter(({ goes }) => goes !== null && goes <= day).sort((a, b) => b.goes - a.goes);
  $("#going").replaceChildren(...going.slice(0, LISTED).map(({ path, title }) =>
    element("li", {}, element("i", { className: `mark ${day ? "gone" : "due"}` }), element("a", { href: url("/page", { path }) }, title))));
  draw();
}

function fate({ mark, goes }) {
  const fixed = { protected: "Pinned or protected", alone: "No tier, left alone", due: "Goes at the next sweep" }[mark];
  if (fixed) return fixed;
  if (goes === null) return mark === "held" ? "Cold, but held" : "Stays";
  return `${{ gone: "Gone", held: "Cold, but held. Goes" }[mark] ?? "Goes"} by ${date(goes)}`;
}

/** The dot under the pointer, or else the folder. */
function under({ offsetX, offsetY }) {
  const distance = ({ at }) => (at ? Math.hypot(at.x - offsetX, at.y - offsetY) : Infinity);
  const dot = map.dots.reduce((best, one) => (distance(one) < distance(best) ? one : best), {});
  if (distance(dot) < Math.max(6, Math.min(camera.scale, 24))) return { dot, disc: map.folders[dot.folder] };
  return { disc: map.folders.find((disc) => distance(disc) < disc.radius * camera.scale) };
}

function point(event) {
  const { dot, disc } = event && map ? under(event) : {};
  const tip = $("#tip");
  tip.hidden = !disc;
  canvas.classList.toggle("pointing", Boolean(disc));
  if (dot !== hovered || !event) draw();
  hovered = dot;
  if (!disc) return;
  const others = dot?.pages > 1 ? ` and ${dot.pages - 1} more` : "";
  const lines = dot ? [dot.title + others, dot.path, fate(dot)] : [folderName(disc), "", count(disc.pages)];
  lines.forEach((text, number) => (tip.children[number].textContent = text));
  const beside = (at, size, room) => `${Math.max(0, at + 16 + size > room ? at - 16 - size : at + 16)}px`;
  tip.style.left = beside(event.offsetX, tip.offsetWidth, canvas.clientWidth);
  tip.style.top = beside(event.offsetY, tip.offsetHeight, canvas.clientHeight);
}

canvas.addEventListener("pointermove", (event) => event.buttons || point(event));
canvas.addEventListener("pointerleave", () => point(null));
canvas.addEventListener("click", (event) => {
  if (camera.dragged || !map) return;
  const { dot, disc } = under(event);
  const canEnter = disc && !["", "*", folder].includes(disc.name);
  if (canEnter && dot?.pages !== 1) location.assign(url("/", { folder: disc.name, day: day || null, half_life: halfLife }));
  else if (dot) location.assign(url("/page", { path: dot.path }));
});

const zooms = { "+": () => camera.zoom(1.6), "-": () => camera.zoom(1 / 1.6), 0: () => box && camera.fit(box) };
onKeys({ ...zooms, "=": zooms["+"] });
$("#zoom-in").onclick = zooms["+"];
$("#zoom-out").onclick = zooms["-"];
$("#zoom-fit").onclick = zooms[0];

slider.addEventListener("input", () => {
  day = slider.valueAsNumber;
  if (map) showDay();
});
slider.addEventListener("change", remember);
new ResizeObserver(() => map && arrange(true)).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

load().catch((error) => {
  $("#failed .message").textContent = error.message;
  $("#failed").hidden = false;
  $("#loading").hidden = true;
});
offerTrial(halfLife, (tried) => {
  halfLife = tried;
  remember();
  return load();
});

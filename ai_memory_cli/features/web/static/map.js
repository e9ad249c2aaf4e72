// The map's view: loading it, pointing at it, the date, and the panel beside it.

import { Camera } from "/static/camera.js";
import { dotRadius, drawBars, drawMap, folderName, markOf } from "/static/drawing.js";
import { offerTrial } from "/static/half-life.js";
import { layOut } from "/static/layout.js";
import { $, $$, asked, count, latest, onKeys, request, toast, url } from "/static/shared.js";

const LISTED = 5;
const DOTS_FROM = 4; // the scale below which dots are too small to aim at, so a click means their folder
const canvas = $("#map");
const slider = $("#day");
const camera = new Camera(canvas, () => point(null));
const folder = asked("folder");
let halfLife = asked("half_life"); // null for the vault's own
let day = Math.max(0, parseInt(asked("day")) || 0);
let map, savedMap, box, hovered, frame;

const goneBy = ({ tally }) => tally.reduce((sum, { goes, pages }) => sum + (goes !== null && goes <= day ? pages : 0), 0);
const remember = () => history.replaceState(null, "", url("/", { folder, day: day || null, half_life: halfLife }));
const folderUrl = (name) => url("/", { folder: name, day: day || null, half_life: halfLife });
const canEnter = ({ name }) => !["", "*", folder].includes(name);
const lookAt = (path) => url("/page", { path, look: "yes" });

function date(days, month = "long", from = map.today) {
  const format = { day: "numeric", month, year: "numeric", timeZone: "UTC" };
  return new Date(Date.parse(from) + days * 864e5).toLocaleDateString("en-GB", format);
}

async function fetchMap(half_life, rough) {
  const fetched = await (await request(url("/map.json", { folder, half_life, rough }))).json();
  for (const dot of fetched.dots) ({ kind: dot.kind, fades: dot.fades, archive: dot.archive } = fetched.tally[dot.outlook]);
  return fetched;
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
  const archived = goneBy({ tally: map.tally.filter(({ archive }) => archive) });
  const where = archived ? `${archived.toLocaleString("en")} to the archive, and ${(gone - archived).toLocaleString("en")} to the trash. ` : "";
  $("#subline").textContent = total ? `${where}${(total - gone).toLocaleString("en")} of ${count(total)} stay.` : "";
  $("#notice").hidden = map !== savedMap;
  $("#no-tiers").hidden = !total || counts.alone !== total;
  $("#to-triage").hidden = !gone || map !== savedMap;
  $("#to-triage").href = url("/triage", { within: day, folder });
  if (savedMap && map !== savedMap) $("#effect").textContent = `With the saved half-life, ${count(goneBy(savedMap))} would go ${day ? "by then" : "now"}.`;
  else $("#effect")?.replaceChildren();
  // The last to go come first: they are the ones that this day, or this half-life, decides.
  const going = map.dots.filter(({ goes }) => goes !== null && goes <= day).sort((a, b) => b.goes - a.goes);
  $("#going").replaceChildren(...going.slice(0, LISTED).map(({ path, title }) =>
    element("li", { title: path }, element("i", { className: `mark ${day ? "gone" : "due"}` }),
      element("a", { href: lookAt(path) }, title), element("span", { className: "path" }, path))));
  const losing = [...folderTotals().values()].filter(({ lost }) => lost).sort((a, b) => b.lost - a.lost || a.name.localeCompare(b.name));
  $("#by-folder").hidden = !losing.length;
  $("#losing").replaceChildren(...losing.map((one) =>
    element("li", { title: one.name }, element("a", canEnter(one) ? { href: folderUrl(one.name) } : {}, folderName(one)),
      element("span", {}, element("b", {}, one.lost.toLocaleString("en")), ` of ${one.pages.toLocaleString("en")}`))));
  draw();
}

/** By name, each folder's pages and how many it has lost by the day, with those of the folders inside it. */
function folderTotals() {
  const totals = new Map();
  for (const disc of map.folders) {
    const lost = Object.entries(disc.losses).reduce((sum, [goes, pages]) => sum + (goes <= day ? pages : 0), 0);
    const parents = [...disc.name.matchAll("/")].map(({ index }) => disc.name.slice(0, index + 1));
    for (const name of new Set([disc.name, ...parents.filter((parent) => parent.length > (folder ?? "").length)])) {
      const before = totals.get(name) ?? { pages: 0, lost: 0 };
      totals.set(name, { name, pages: before.pages + disc.pages, lost: before.lost + lost });
    }
  }
  return totals;
}

function losses(disc) {
  const { lost, pages } = folderTotals().get(disc.name);
  return `Loses ${lost.toLocaleString("en")} of ${count(pages)} ${day ? "by then" : "at the next sweep"}`;
}

function fate({ mark, goes, on, archive }) {
  const fixed = { protected: "Pinned or protected", alone: "No tier, left alone", archived: "In the archive" }[mark];
  if (fixed) return fixed;
  if (goes === null) return mark === "held" ? "Cold, but held" : "Stays";
  const when = goes ? `on ${date(0, "long", on)}` : "at the next sweep";
  return `${{ gone: "Gone", held: "Cold, but held. Goes" }[mark] ?? "Goes"} ${archive ? "to the archive " : ""}${when}`;
}

/** The folder whose name or disc is under the pointer, and the dot of that folder, if the pointer is on one. */
function under({ offsetX, offsetY }) {
  const named = map.folders.find(({ label }) => label && Math.abs(label.x - offsetX) < label.half && Math.abs(label.y - 4 - offsetY) < 9);
  if (named) return { disc: named };
  const distance = ({ at }) => (at ? Math.hypot(at.x - offsetX, at.y - offsetY) : Infinity);
  const beyond = (disc) => distance(disc) - disc.radius * camera.scale;
  const disc = map.folders.reduce((best, one) => (beyond(one) < beyond(best) ? one : best), map.folders[0]);
  if (!disc || beyond(disc) > 6) return {};
  const dot = disc.dots.reduce((best, one) => (distance(one) < distance(best) ? one : best));
  const reach = canEnter(disc) ? (camera.scale < DOTS_FROM ? 0 : dotRadius(camera) + 1) : Math.max(6, dotRadius(camera) + 4);
  return distance(dot) < reach ? { dot, disc } : { disc };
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
  const lines = dot ? [dot.title + others, dot.path, fate(dot)] : [folderName(disc), "", losses(disc)];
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
  if (disc && canEnter(disc) && dot?.pages !== 1) location.assign(folderUrl(disc.name));
  else if (dot) location.assign(lookAt(dot.path));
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

async function showNotice() {
  const notice = await (await request(url("/notice.json"))).json(); // such as that the brake would stop the sweep
  $("#notice").replaceChildren(...(notice ?? "").split("`").map((text, i) => (i % 2 ? element("code", {}, text) : text)).filter(Boolean));
}

load().then(showNotice).catch((error) => {
  if (map) return toast(error.message);
  $("#failed .message").textContent = error.message;
  $("#failed").hidden = false;
  $("#loading").hidden = true;
});
offerTrial(halfLife, (tried) => {
  halfLife = tried;
  remember();
  return load();
});

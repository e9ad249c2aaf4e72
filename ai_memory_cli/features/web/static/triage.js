import { $, $$, count, followFilters, latest, offerChoices, onKeys, request, saving, url } from "/static/shared.js";

const preview = $("#preview");
// Ticks go by path and are kept with the history, so they outlast a filter, a reload and Back.
const ticked = new Set(history.state?.ticked);
let current = null; // the row under the cursor, which is previewed
let place = 0; // its number, which outlives it

const remember = (cursor) => history.replaceState({ ticked: [...ticked], cursor }, "");

/** Rows, and the lines that stand for the rest of a folder. */
const lines = (root) => $$(".row, .more", root);
const statesOf = ({ dataset }) => (dataset.states ? Object.entries(JSON.parse(dataset.states)) : [[dataset.path, dataset.state]]);
const pathsOf = (some) => some.flatMap(statesOf).map(([path]) => path);

/** The lines that a checkbox is for. A folder includes those inside it, but the top level is not the whole vault. */
function linesOf(box) {
  if (box.id === "all") return lines();
  if (!box.matches(".whole-folder")) return [box.parentElement];
  const { name } = box.closest(".folder").dataset;
  return $$(".folder").filter(({ dataset }) => (name ? dataset.name.startsWith(name) : !dataset.name)).flatMap(lines);
}

/** What a choice is for: the ticked pages that are listed or, with no ticks at all, the row under the cursor. */
function chosen() {
  if (ticked.size) return lines().flatMap(statesOf).filter(([path]) => ticked.has(path));
  return current ? statesOf(current) : [];
}

const showPreview = latest(async () => {
  const path = current?.dataset.path;
  if (!path) return;
  try {
    const html = await (await request(url("/preview", { path }))).text();
    if (path === current?.dataset.path) preview.innerHTML = html;
  } catch (error) {
    if (path === current?.dataset.path) preview.textContent = error.message;
  }
});

function moveTo(number) {
  const [rows, before] = [$$(".row"), current?.dataset.path];
  place = Math.max(0, Math.min(number, rows.length - 1));
  current?.removeAttribute("aria-current");
  current = rows[place];
  current?.setAttribute("aria-current", "true");
  current?.scrollIntoView({ block: "nearest" });
  // At once, so that the preview is never of another page than a key would act on.
  if (current?.dataset.path !== before) preview.textContent = current?.dataset.path ?? "";
  showPreview();
  showTicks();
}

function showTicks() {
  for (const box of $$(".queue [type=checkbox]")) {
    const paths = ticked.size ? pathsOf(linesOf(box)) : [];
    const some = paths.some((path) => ticked.has(path));
    box.checked = some && paths.every((path) => ticked.has(path));
    box.indeterminate = some && !box.checked;
  }
  const number = chosen().length;
  const unlisted = ticked.size > number ? `, and ${(ticked.size - number).toLocaleString("en")} not listed` : "";
  $("#selected").textContent = `${count(number)} selected${unlisted}`;
  $("#selected").hidden = !ticked.size;
  $("#total").hidden = ticked.size > 0;
  for (const button of $$("[data-choice]")) button.disabled = !number;
}

function tick(paths, on = !paths.every((path) => ticked.has(path))) {
  for (const path of paths) on ? ticked.add(path) : ticked.delete(path);
  remember();
  showTicks();
}

/** Pages leave the list as soon as they are chosen, so the next key acts on what is then on the screen. */
function showList(cursor = current?.dataset.path) {
  tick([...saving], false);
  for (const line of lines()) if (pathsOf([line]).every((path) => saving.has(path))) line.remove();
  const same = $$(".row").findIndex((row) => row.dataset.path === cursor);
  moveTo(same < 0 ? place : same);
}

function step(number) {
  document.activeElement.blur(); // or the space bar would tick the box that was last clicked
  moveTo(number);
}

function open() {
  remember(current?.dataset.path);
  if (current) location.assign(url("/page", { path: current.dataset.path, look: "yes" }));
}

$(".queue").addEventListener("click", ({ target, shiftKey }) => {
  if (target.matches("[type=checkbox]")) tick(pathsOf(linesOf(target)), target.checked);
  const row = target.closest(".row");
  if (!row) return;
  const rows = $$(".row");
  const number = rows.indexOf(row);
  if (shiftKey) tick(pathsOf(rows.slice(Math.min(place, number), Math.max(place, number) + 1)), true);
  moveTo(number);
});
$("#list").addEventListener("dblclick", ({ target }) => target.matches(".row, .row span") && open());
preview.addEventListener("click", () => remember(current?.dataset.path)); // it may be on a link
for (const name of ["refreshed", "chosen"]) document.addEventListener(name, () => showList());

followFilters($("#filters"));
$("#filters").addEventListener("input", () => (place = 0));
$("#filters").addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" || (key === "ArrowDown" && target.matches("input"))) target.blur();
});

offerChoices(() => Object.fromEntries(chosen()));
onKeys({
  ArrowDown: () => step(place + 1),
  ArrowUp: () => step(place - 1),
  Home: () => step(0),
  End: () => step(Infinity),
  PageDown: () => preview.scrollBy(0, 0.85 * preview.clientHeight),
  PageUp: () => preview.scrollBy(0, -0.85 * preview.clientHeight),
  " ": () => current && $("input", current) && tick(pathsOf([current])),
  f: () => current && $(".whole-folder", current.closest(".folder"))?.click(),
  a: () => $("#all")?.click(),
  Escape: () => tick([...ticked], false),
  Enter: open,
});
showList(history.state?.cursor);

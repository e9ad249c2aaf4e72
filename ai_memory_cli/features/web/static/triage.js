import { $, $$, count, followFilters, latest, offerChoices, onKeys, request, url } from "/static/shared.js";

const preview = $("#preview");
let current = null; // the row that is previewed
let place = 0; // its number, which outlives it

const boxes = (root) => $$(".row input, .more input", root);
const pathsOf = ({ dataset }) => (dataset.paths ? JSON.parse(dataset.paths) : [dataset.path]);
const selected = () => boxes().filter((box) => box.checked).flatMap((box) => pathsOf(box.parentElement));

const showPreview = latest(async () => {
  if (!current) return preview.replaceChildren();
  try {
    preview.innerHTML = await (await request(url("/preview", { path: current.dataset.path }))).text();
  } catch (error) {
    preview.textContent = error.message;
  }
  preview.scrollTop = 0;
});

function moveTo(number) {
  const rows = $$(".row");
  place = Math.max(0, Math.min(number, rows.length - 1));
  current?.removeAttribute("aria-current");
  current = rows[place];
  current?.setAttribute("aria-current", "true");
  current?.scrollIntoView({ block: "nearest" });
  showPreview();
  showSelection();
}

function showSelection() {
  for (const box of $$("#all, .whole-folder")) {
    const under = boxes(box.closest(".folder") ?? document);
    box.checked = under.every((one) => one.checked);
    box.indeterminate = !box.checked && under.some((one) => one.checked);
  }
  const number = selected().length;
  $("#selected").textContent = `${count(number)} selected`;
  $("#selected").hidden = !number;
  $("#total").hidden = number > 0;
  for (const button of $$("[data-choice]")) button.disabled = !current;
}

function select(some, checked = !some.every((box) => box.checked)) {
  for (const box of some) box.checked = checked;
  showSelection();
}

const open = () => current && location.assign(url("/page", { path: current.dataset.path }));

$(".queue").addEventListener("click", ({ target, shiftKey }) => {
  if (target.matches("#all, .whole-folder")) select(boxes(target.closest(".folder") ?? document), target.checked);
  if (target.matches(".more input")) showSelection();
  const row = target.closest(".row");
  if (!row) return;
  const rows = $$(".row");
  const number = rows.indexOf(row);
  const between = rows.slice(Math.min(place, number), Math.max(place, number) + 1);
  if (shiftKey) select(between.flatMap((one) => boxes(one)), true);
  moveTo(number);
});
$("#list").addEventListener("dblclick", ({ target }) => target.matches(".row, .row span") && open());

document.addEventListener("refreshed", () => {
  const same = $$(".row").findIndex((row) => row.dataset.path === current?.dataset.path);
  moveTo(same < 0 ? place : same);
});

followFilters($("#filters"));
$("#filters").addEventListener("input", ({ target }) => {
  place = 0;
  if (target.matches("select")) target.blur(); // or the arrow keys would go on changing it
});
$("[type=search]").addEventListener("keydown", ({ key, target }) => ["Enter", "ArrowDown"].includes(key) && target.blur());

offerChoices(() => (selected().length ? selected() : current ? pathsOf(current) : []));
onKeys({
  ArrowDown: () => moveTo(place + 1),
  ArrowUp: () => moveTo(place - 1),
  Home: () => moveTo(0),
  End: () => moveTo(Infinity),
  " ": () => current && select(boxes(current)),
  f: () => current && select(boxes(current.closest(".folder"))),
  a: () => select(boxes()),
  Escape: () => select(boxes(), false),
  Enter: open,
});
moveTo(0);

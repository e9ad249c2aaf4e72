import { $, $$, followFilters, refresh } from "/static/shared.js";

const box = $("[type=search]");
followFilters(box.form);
box.setSelectionRange(box.value.length, box.value.length);

box.form.addEventListener("submit", async () => {
  await refresh();
  $(".hit")?.click();
});

addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [box, ...$$(".hit")];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
});

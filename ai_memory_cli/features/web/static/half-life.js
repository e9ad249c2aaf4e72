// Trying another half-life on the map, what it would have cost, and saving it.

import { $, asked, count, latest, post, request, url } from "/static/shared.js";

/** `show(days)` redraws the map under a half-life, or under the vault's own for null. */
export function offerTrial(tried, show) {
  const form = $("#trial");
  if (!form) return;
  const [box, slider] = [$("#half-life"), $("#half-life-slider")]; // the slider is logarithmic
  const saved = Number(form.dataset.saved);
  const backtests = new Map();

  async function backtest(half_life) {
    if (!backtests.has(half_life)) backtests.set(half_life, await (await request(url("/backtest.json", { half_life }))).json());
    return backtests.get(half_life);
  }

  const showMisses = latest(async () => {
    if (!tried) return ($("#misses").textContent = "A page's score halves in this time. Trying one changes nothing.");
    $("#misses").textContent = "Replaying the git history…";
    const percent = ({ miss_rate }) => `${(100 * miss_rate).toFixed(1)}%`;
    try {
      const [then, now] = [await backtest(tried), await backtest(null)];
      $("#misses").textContent = then.returns
        ? `Miss rate ${percent(then)}, against ${percent(now)} as saved: of ${count(then.returns, "return")} to a page ` +
          `in the git history, ${then.misses.toLocaleString("en")} would have found it in the trash.`
        : "No miss rate: the git history shows no return to a page that can decay.";
    } catch (error) {
      $("#misses").textContent = `No miss rate. ${error.message}`;
    }
  });

  function fill(days) {
    box.value = days;
    slider.value = Math.log10(days);
    $("#trying").hidden = !tried;
  }

  async function tryOut(days) {
    tried = days === saved ? null : days;
    fill(days);
    await Promise.all([show(tried), showMisses()]);
  }

  slider.addEventListener("input", () => (box.value = Math.round(10 ** slider.value)));
  form.addEventListener("change", () => form.reportValidity() && tryOut(box.valueAsNumber));
  form.addEventListener("submit", (event) => event.preventDefault());
  $("#reset").addEventListener("click", () => tryOut(saved));
  $("#save")?.addEventListener("click", async () => {
    if (!form.reportValidity()) return;
    await post("/half-life", { days: box.valueAsNumber });
    location.replace(url("/", { folder: asked("folder"), day: asked("day") }));
  });
  fill(tried ?? saved);
  showMisses();
}

import { $, change, offerChoices, post, readOnly, url } from "/static/shared.js";

const page = () => $("#standing [data-path]").dataset;

offerChoices(() => [page().path]);

addEventListener("click", ({ target }) => {
  if (!target.dataset.post) return;
  history.replaceState(null, "", url("/page", { path: page().home })); // a path in the trash ends with a restore
  change(target.dataset.post, () => ({ pages: [page().path] }));
});

// A GET changes nothing, so the read is told from here. Reloading or coming back is not opening it again.
if (!readOnly && performance.getEntriesByType("navigation")[0].type === "navigate") {
  post("/read", { pages: [page().path] });
}

import { $, change, followFilters } from "/static/shared.js";

followFilters($("#filters"));

addEventListener("click", ({ target }) => {
  if (target.dataset.restore) change("/restore", () => ({ pages: [target.dataset.restore] }));
});

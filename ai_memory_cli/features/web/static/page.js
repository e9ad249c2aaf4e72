import { $, asked, change, offerChoices, onPress, post, readOnly, refresh, url } from "/static/shared.js";

const page = () => $("#standing [data-path]").dataset;

offerChoices(() => ({ [page().path]: page().state }));
onPress("[data-post]", (button) => change(button.dataset.post, { pages: [page().path] }));

// The page's own path finds it wherever a choice moves it, and a path in the trash would end with a restore.
onPress("[data-post], [data-choice]", () => history.replaceState(null, "", url("/page", { path: page().home, look: "yes" })));

// A GET changes nothing, so the read is told from here. Reloading or coming back is not opening it again.
if (!readOnly && !asked("look") && performance.getEntriesByType("navigation")[0].type === "navigate") {
  post("/read", { pages: [page().path] }).then(refresh);
}

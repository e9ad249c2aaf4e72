import { $, asked, change, offerChoices, onPress, post, readOnly, refresh } from "/static/shared.js";

const page = () => $("#standing [data-path]").dataset;

offerChoices(() => ({ [page().path]: page().state }));
onPress("[data-post]", (button) => change(button.dataset.post, { pages: [page().path] }));

// A GET changes nothing, so the read is told from here. Reloading or coming back is not opening it again.
if (!readOnly && !asked("look") && performance.getEntriesByType("navigation")[0].type === "navigate") {
  post("/read", { pages: [page().path] }).then(refresh);
}

// Firefox forgets the place in a page that it may not store.
addEventListener("scrollend", () => history.replaceState({ place: scrollY }, ""));
if (history.state?.place) scrollTo(0, history.state.place);

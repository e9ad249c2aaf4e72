import { $, change, followFilters, onPress } from "/static/shared.js";

followFilters($("#filters"));
onPress("[data-restore]", (button) => change("/restore", { pages: [button.dataset.restore] }));

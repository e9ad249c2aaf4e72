// What every view uses: talking to the server, swapping in fresh HTML, messages, keys, and undo.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
export const count = (n, noun = "page") => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const asked = (name) => new URLSearchParams(location.search).get(name);
export const readOnly = "readOnly" in document.body.dataset;

/** An address on our server. Empty values are left out. */
export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return `${path}?${new URLSearchParams([...given, ["token", asked("token")]])}`;
}

let waiting = 0;

/** Fetch, or throw an error that can be shown as it is. */
export async function request(address, options) {
  document.body.classList.toggle("busy", ++waiting > 0);
  try {
    const response = await fetch(address, options).catch(() => {
      throw new Error("mem web is not answering. Start it again, and open the address that it prints.");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  } finally {
    document.body.classList.toggle("busy", --waiting > 0);
  }
}

export async function post(path, values) {
  // Under the page's own policy, some browsers would give the origin as "null".
  const options = { method: "POST", body: JSON.stringify(values), referrerPolicy: "same-origin" };
  return (await request(url(path), options)).json();
}

/** Make `work` run one at a time. Calls that come meanwhile share one more run, so typing queues nothing up. */
export function latest(work) {
  let running = Promise.resolve();
  let next = null;
  return () => {
    next ??= running.catch(() => {}).then(() => {
      next = null;
      return (running = work());
    });
    return next;
  };
}

/** Ask for this view again, and swap in its parts that are marked `data-live`. */
export const refresh = latest(async () => {
  const html = await (await request(location.href)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const part of $$("[data-live]")) part.innerHTML = fresh.getElementById(part.id).innerHTML;
  document.dispatchEvent(new Event("refreshed"));
});

/** Keep the address and the view in step with a form of filters. */
export function followFilters(form) {
  form.addEventListener("submit", (event) => event.preventDefault());
  const follow = () => {
    history.replaceState(null, "", url(location.pathname, Object.fromEntries(new FormData(form))));
    refresh().catch((error) => toast(error.message));
  };
  form.addEventListener("input", follow);
  if (isChanged(form)) follow();
}

/** A form is on the screen before our scripts have loaded, so the user may already have filled it in. */
function isChanged(form) {
  const served = (field) => field.defaultValue ?? ($("[selected]", field) ?? field.options[0]).value;
  return $$("input[name], select", form).some((field) => field.value !== served(field));
}

let toastTimer;

export function toast(message, canUndo = false) {
  $("#toast span").textContent = message;
  $("#toast button").hidden = !canUndo;
  $("#toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), 6000 + 40 * message.length);
}

addEventListener("unhandledrejection", (event) => toast(event.reason.message));
// The Back button would show the vault as it was.
addEventListener("pageshow", (event) => event.persisted && location.reload());

/** Single keys, except while the user types or uses them on a control. */
export function onKeys(actions) {
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=checkbox]), select");
    const pressing = event.target.matches("a, button") && [" ", "Enter"].includes(event.key);
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

let changes = Promise.resolve();

/** Changes take turns, so each quick key press acts on what the one before it left. */
function inTurn(change) {
  changes = changes.then(change).catch((error) => toast(error.message));
}

/** Post a change, show the vault as it then is, and say what happened. `values()` is null if there is nothing to do. */
export function change(path, values) {
  inTurn(async () => {
    const given = values();
    if (!given) return;
    const done = await post(path, given);
    await refresh();
    toast(done.message, done.undoable);
  });
}

/** Wire up the four choices and undo. `pages()` gives the paths that a choice is for. */
export function offerChoices(pages) {
  if (readOnly) return;
  const choose = (choice) => change("/choose", () => (pages().length ? { choice, pages: pages() } : null));
  const undo = () => change("/undo", () => ({}));
  addEventListener("click", (event) => {
    const button = event.target.closest("button[data-choice], button[data-undo]");
    if (!button) return;
    button.blur(); // or the space bar would press it again
    if (button.dataset.choice) choose(button.dataset.choice);
    else undo();
  });
  const press = (event) => event.repeat || $(`button[data-key="${event.key}"]`)?.click();
  onKeys({ k: press, p: press, m: press, t: press, u: (event) => event.repeat || undo() });
}

onKeys({ "/": () => ($("[type=search]") ? $("[type=search]").focus() : location.assign(url("/search"))) });

// What every view uses: talking to the server, swapping in fresh HTML, messages, keys, and undo.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
export const count = (n, noun = "page") => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const asked = (name) => new URLSearchParams(location.search).get(name);
export const readOnly = "readOnly" in document.body.dataset;

// This shows the buttons. The view's own script runs straight after this one, before any click can come.
document.body.classList.add("ready");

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
  for (const part of $$("[data-live]")) {
    if (part !== document.activeElement) part.innerHTML = fresh.getElementById(part.id).innerHTML; // not a list in use
  }
  document.dispatchEvent(new Event("refreshed"));
});

/** Keep the address and the view in step with a form of filters. */
export function followFilters(form) {
  form.addEventListener("submit", (event) => event.preventDefault());
  const follow = () => {
    history.replaceState(history.state, "", url(location.pathname, Object.fromEntries(new FormData(form))));
    refresh().catch((error) => toast(error.message));
  };
  form.addEventListener("input", follow);
  form.addEventListener("keydown", ({ key, target }) => key === "Escape" && target.blur());
  if (isChanged(form)) follow();
}

/** A form is on the screen before our scripts have loaded, so the user may already have filled it in. */
function isChanged(form) {
  const served = (field) => field.defaultValue ?? ($("[selected]", field) ?? field.options[0]).value;
  return $$("input[name], select", form).some((field) => field.value !== served(field));
}

let toastTimer;

/** `undoId` names the choice that the message's own Undo button takes back. */
export function toast(message, undoId = "") {
  $("#toast span").textContent = message;
  $("#toast button").hidden = !undoId;
  $("#toast button").dataset.undo = undoId;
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
    const control = { " ": "button, summary, input", Enter: "a, button, summary" }[event.key];
    const pressing = control && event.target.matches(control);
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

let changes = Promise.resolve();
export const settled = () => changes;

/** The pages of changes that the server has not answered yet. */
export const saving = new Set();

/** Post a change after those before it, show the vault as it then is, and say what happened. Null if it failed. */
export function change(path, values) {
  const { pages = [], id } = values;
  if (pages.some((page) => saving.has(page))) return Promise.resolve(null); // a repeat
  for (const page of pages) saving.add(page);
  changes = changes.then(async () => {
    const done = await post(path, values).catch((error) => ({ message: error.message, failed: true }));
    for (const page of pages) saving.delete(page);
    const moved = done.moved?.[asked("path")]; // a page's view follows its page
    if (moved) history.replaceState(null, "", url(location.pathname, { path: moved, look: "yes" }));
    const trouble = await refresh().catch((error) => error.message);
    toast(trouble && !done.failed ? `${done.message}\n${trouble}` : done.message, done.undoable ? id : "");
    return done.failed ? null : done;
  });
  return changes;
}

/** Call `act(button)` for a click on these buttons. The second click of a double click would hit whatever came next. */
export function onPress(selector, act) {
  addEventListener("click", (event) => {
    const button = event.target.closest(selector);
    button?.blur(); // or the space bar would press it again
    if (button && event.detail < 2) act(button);
  });
}

// The ids of this tab's choices, oldest first. They outlast a visit to another view.
const made = () => JSON.parse(sessionStorage.made ?? "[]");
const addMade = (id) => (sessionStorage.made = JSON.stringify([...made(), id].slice(-100)));
const dropMade = (id) => (sessionStorage.made = JSON.stringify(made().filter((other) => other !== id)));

async function choose(choice, seen) {
  const [id, pages] = [crypto.randomUUID(), Object.keys(seen)];
  if (!pages.length) return;
  addMade(id);
  const answer = change("/choose", { id, choice, pages, seen });
  document.dispatchEvent(new Event("chosen"));
  if (!(await answer)?.undoable) dropMade(id);
}

async function undo(id) {
  dropMade(id);
  if (!(await change("/undo", { id })) && id) addMade(id); // one that found the vault locked can be tried again
}

/** Wire up the choices and undo. `seen()` gives the state on the screen of each page that a choice is for, by path. */
export function offerChoices(seen) {
  if (readOnly) return;
  onPress("[data-choice]", (button) => choose(button.dataset.choice, seen()));
  onPress("[data-undo]", (button) => undo(button.dataset.undo || made().at(-1)));
  const press = (event) => event.repeat || $(`button[data-key="${event.key}"]`)?.click();
  onKeys({ k: press, p: press, m: press, e: press, t: press, u: (event) => event.repeat || undo(made().at(-1)) });
}

onKeys({ "/": () => ($("[type=search]") ? $("[type=search]").focus() : location.assign(url("/search"))) });

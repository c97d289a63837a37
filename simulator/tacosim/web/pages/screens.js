// The pages are plain forms. This sends them without a reload, so that the focus and the scrolling stay put.
const status = document.getElementById("status");
const LAST_TABLE = `table at ${document.querySelector("nav a").pathname}`;
const DOUBLE_TAP_MILLISECONDS = 350;
const DOUBLE_TAP_PIXELS = 24;
let newest = 0;
let lastTap = { timeStamp: -Infinity };
let release = Promise.resolve();

const isBusy = () => document.body.hasAttribute("aria-busy");

function swapIn(main) {
  const focused = document.activeElement;
  const openIds = [...document.querySelectorAll("details[open]")].map((each) => each.id);
  const popoverId = document.querySelector(".real-table :popover-open")?.id;
  document.querySelector("main").replaceWith(main);
  for (const id of openIds.filter((id) => id !== "about")) document.getElementById(id)?.setAttribute("open", "");
  document.getElementById(popoverId)?.showPopover();
  const again = document.getElementById(focused.id);
  if (again?.matches("input[type=text]")) {
    again.value = focused.value;
    again.focus({ preventScroll: true });
    again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  } else settle(again);
}

function settle(formerFocus) {
  const target = document.querySelector("[data-focus]") ?? formerFocus;
  target?.focus({ preventScroll: true });
  (target?.closest(".turn-panel, .answer") ?? target)?.scrollIntoView({ block: "nearest" });
  const next = document.querySelector("[data-follow]");
  if (next) setTimeout(load, 0, next.href);
}

// Only the newest request's page is shown. Returns whether this one's was.
async function load(address, options) {
  const own = ++newest;
  status.textContent = "";
  const slow = setTimeout(() => (status.textContent = "Thinking… A new kind of table can take a minute."), 1500);
  document.body.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(address, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    await release;
    if (own !== newest) return false;
    const main = page.querySelector("main");
    status.textContent = main ? "" : page.body.textContent;
    if (response.ok) {
      const isSamePage = new URL(response.url).pathname === location.pathname;
      history[isSamePage ? "replaceState" : "pushState"](null, "", response.url);
      document.title = page.title;
    }
    if (main) swapIn(main);
    return response.ok;
  } catch {
    status.textContent = "The server does not answer. Start it again, and then try once more: nothing is lost.";
    return false;
  } finally {
    clearTimeout(slow);
    if (own === newest) document.body.removeAttribute("aria-busy");
  }
}

// A page that was replaced under a finger would lose its tap.
document.addEventListener("pointerdown", () => {
  release = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve, 50), { once: true });
    setTimeout(resolve, 1000);
  });
});

// In a game, the second half of a double tap would answer a question that nobody has seen.
document.addEventListener(
  "click",
  (event) => {
    if (!event.detail || !event.target.closest(".play button")) return;
    const distance = Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY);
    const isSoon = event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MILLISECONDS;
    if (event.detail > 1 || (isSoon && distance < DOUBLE_TAP_PIXELS)) event.preventDefault();
    else lastTap = event;
  },
  { capture: true },
);

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if ("leaves" in form.dataset) return;
  event.preventDefault();
  const method = button?.getAttribute("formmethod") ?? form.method;
  const question = button?.dataset.confirm;
  if ((method === "post" && isBusy() && form.closest(".play")) || (question && !confirm(question))) return;
  const address = button?.getAttribute("formaction") ?? form.action;
  const fields = new URLSearchParams(new FormData(form, button));
  if (method === "post") load(address, { method: "POST", body: fields });
  else load(`${address.split("?")[0]}?${fields}`);
});

document.addEventListener("change", (event) => {
  if ("submits" in event.target.dataset) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-swaps]");
  if (!link) return;
  event.preventDefault();
  if (!isBusy()) load(link.href);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  if (event.repeat && event.key === "Enter") event.preventDefault();
  [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key)?.click();
});

// The real table is found as it was left.
const tableLink = document.getElementById("to-advice");
tableLink.addEventListener("click", () => (tableLink.href = localStorage.getItem(LAST_TABLE) ?? tableLink.href));

addEventListener("popstate", () => location.reload());
// Going back would otherwise restore a choice that the page does not show.
addEventListener("pageshow", () => document.querySelector(".viewer")?.reset());
settle(null);

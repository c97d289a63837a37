// The pages are plain forms. This sends them without a reload, so that the focus and the scrolling stay put.
const status = document.getElementById("status");
let isBusy = false;

function settle(focusedId, openIds) {
  for (const id of openIds) document.getElementById(id)?.setAttribute("open", "");
  const target = document.querySelector("[data-focus]") ?? document.getElementById(focusedId);
  target?.focus({ preventScroll: true });
  (target?.closest(".turn-panel, .answer") ?? target)?.scrollIntoView({ block: "nearest" });
  const next = document.querySelector("[data-follow]");
  if (next) load(next.href);
}

async function load(address, options) {
  if (isBusy) return;
  isBusy = true;
  status.textContent = "";
  const slow = setTimeout(() => (status.textContent = "Thinking… A new kind of table can take a minute."), 1500);
  const focusedId = document.activeElement.id;
  const openIds = [...document.querySelectorAll("details[open]")].map((each) => each.id);
  document.body.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(address, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const main = page.querySelector("main");
    status.textContent = main ? "" : page.body.textContent;
    if (main) document.querySelector("main").replaceWith(main);
    if (response.ok) {
      const isSamePage = new URL(response.url).pathname === location.pathname;
      history[isSamePage ? "replaceState" : "pushState"](null, "", response.url);
      document.title = page.title;
    }
  } catch {
    status.textContent = "The server does not answer. Start it again, and then try once more: nothing is lost.";
    return;
  } finally {
    clearTimeout(slow);
    document.body.removeAttribute("aria-busy");
    isBusy = false;
  }
  settle(focusedId, openIds);
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if ("leaves" in form.dataset) return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  const address = button?.getAttribute("formaction") ?? form.action;
  const fields = new URLSearchParams(new FormData(form, button));
  if ((button?.formMethod || form.method) === "post") load(address, { method: "POST", body: fields });
  else load(`${address}?${fields}`);
});

document.addEventListener("change", (event) => {
  if ("submits" in event.target.dataset) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-swaps]");
  if (!link) return;
  event.preventDefault();
  load(link.href);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key)?.click();
});

addEventListener("popstate", () => location.reload());
settle("", []);

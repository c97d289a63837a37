// The real table. Every tap and edit becomes an order at the end of the page's address, and the newest address is loaded.
// So nothing waits for the server, and a reload repeats whatever had not yet arrived.
const HISTORY = "earlier tables";
const earlier = JSON.parse(sessionStorage.getItem(HISTORY) ?? "[]");
const changesNothing = (order) => /^(advise|set\|open\|)/.test(order);

function dropAdvice() {
  document.querySelector(".answer")?.remove();
}

function goTo(address) {
  dropAdvice();
  history.replaceState(null, "", address);
  localStorage.setItem(LAST_TABLE, address);
  sessionStorage.setItem(HISTORY, JSON.stringify(earlier.slice(-200)));
  load(address).then((isShown) => isShown && localStorage.setItem(LAST_TABLE, location.href));
}

function give(order) {
  const address = new URL(location.href);
  address.searchParams.delete("advise");
  if (!changesNothing(order)) earlier.push(address.href);
  address.searchParams.append("do", order);
  goTo(address.href);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-order], [data-undo]");
  if (!button) return;
  button.closest("[popover]")?.hidePopover();
  if (button.dataset.order) give(button.dataset.order);
  else if (earlier.length) goTo(earlier.pop());
});

// Typing is sent as it happens, since a page that arrives meanwhile replaces the field.
document.addEventListener("input", ({ target: field }) => {
  if (field.type === "checkbox") give(`tick|${field.name}|${field.value}|${field.checked ? "yes" : ""}`);
  else give(`set|${field.name}|${field.value}`);
});

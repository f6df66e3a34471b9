// Conveniences only: every page works without this.

function move(step) {
  const stops = [...document.querySelectorAll("[data-stop] a")];
  const item = document.activeElement.closest("li, article");
  const at = stops.findIndex((stop) => item?.contains(stop));
  const next = stops[at < 0 ? 0 : at + step];
  next?.focus();
  next?.scrollIntoView({ block: "center" });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") {
      event.preventDefault();
      event.target.blur();
    }
  } else if (event.key === "/") {
    event.preventDefault();
    const box = document.querySelector("[role=search] [name=q]");
    box.focus();
    box.select();
  } else if (event.key === "j" || event.key === "k") {
    move(event.key === "j" ? 1 : -1);
  }
});
document.querySelector(".keys").hidden = false;

// Back shows a page as it was left, with what was typed to get to the next one.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted && performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  document.querySelectorAll("form:not([method=post])").forEach((form) => form.reset());
});

// A form that leads back to its own page, with a notice, leaves that page scrolled as it was.
function keepPlace() {
  const here = location.pathname + location.search;
  const left = JSON.parse(sessionStorage.getItem("place"));
  const notice = document.querySelector("main > [role=status]");
  sessionStorage.removeItem("place");
  const top = () => document.querySelector("main > :not([role=status])").offsetTop;
  if (notice && left?.here === here && !location.hash && left.below > 0) scrollTo(0, top() + left.below);
  addEventListener("submit", ({ target }) => {
    if (target.method === "post") sessionStorage.setItem("place", JSON.stringify({ here, below: scrollY - top() }));
  });
}
try {
  keepPlace();
} catch {
  // The browser allows no storage.
}

// The second half of a double click may fall on the next page, where another blog's button now stands.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
});

// The part with `data-refresh`, and those with `data-live`, follow the page at that address.
async function keepFresh() {
  for (let anchor; (anchor = document.querySelector("[data-refresh]")); ) {
    await new Promise((resume) => setTimeout(resume, 2500));
    if (document.hidden) continue;
    const asking = fetch(anchor.dataset.refresh, { redirect: "manual" });
    const [status, text] = await asking.then(async (answer) => [answer.status, await answer.text()]).catch(() => []);
    if (status === 200) renew(new DOMParser().parseFromString(text, "text/html"));
    else if (status === 401) warnStale("Your sign-in has ended, so this page is no longer kept up to date.", "Sign in again");
    else warnStale(status === undefined ? "feedhunt is not answering." : "This page could not be brought up to date.", "Reload");
    if (status === 401) return;
  }
}
function renew(fresh) {
  const wasStale = document.getElementById("stale");
  wasStale?.remove();
  for (const part of document.querySelectorAll("[data-refresh], [data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next || part.matches(":active") || part.querySelector(":focus-visible")) continue;
    if (wasStale || next.textContent !== part.textContent) part.replaceChildren(...next.childNodes);
    if (!next.dataset.refresh) delete part.dataset.refresh;
  }
}
function warnStale(text, action) {
  const link = Object.assign(document.createElement("a"), { href: document.querySelector("[data-refresh]").dataset.refresh, textContent: action });
  const warning = Object.assign(document.createElement("p"), { id: "stale", className: "notice bad", role: "alert" });
  if (document.getElementById("stale")?.firstChild.data === text) return;
  warning.append(text, link);
  document.getElementById("stale")?.remove();
  document.querySelector("main").prepend(warning);
  document.querySelector("[data-crawl-state]")?.replaceChildren("The crawl's state is unknown.");
}
keepFresh();

function offerCompletions(form) {
  const box = form.elements.q;
  const list = form.querySelector("[role=listbox]");
  let chosen = -1, timer, asking;

  function choose(index) {
    chosen = index;
    [...list.children].forEach((option, n) => (option.ariaSelected = n === index));
    box.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }
  function show(texts) {
    list.replaceChildren(...texts.map((textContent, n) =>
      Object.assign(document.createElement("li"), { textContent, id: `completion-${n}`, role: "option", dir: "auto" })));
    list.hidden = !texts.length;
    choose(-1);
  }
  function cancel() {
    clearTimeout(timer);
    asking?.abort();
  }
  function close() {
    cancel();
    show([]);
  }
  async function ask() {
    const { signal } = (asking = new AbortController());
    const address = `${form.dataset.complete}?${new URLSearchParams({ q: box.value })}`;
    const texts = await fetch(address, { signal }).then((answer) => (answer.ok ? answer.json() : [])).catch(() => []);
    if (!signal.aborted) show(texts);
  }

  box.autocomplete = "off";
  box.ariaAutoComplete = "list";
  box.setAttribute("aria-controls", list.id);
  box.addEventListener("blur", close);
  box.addEventListener("input", () => {
    cancel();
    choose(-1);
    timer = setTimeout(ask, 120);
  });
  box.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const stops = list.children.length + 1; // One is the box itself.
    const step = { ArrowDown: 1, ArrowUp: stops - 1 }[event.key];
    if (step) choose(((chosen + 1 + step) % stops) - 1);
    else if (event.key === "Escape") close();
    else {
      if (event.key === "Enter" && chosen >= 0) box.value = list.children[chosen].textContent;
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
  list.addEventListener("click", ({ target }) => {
    if (target === list) return;
    box.value = target.textContent;
    form.requestSubmit();
  });
}
document.querySelectorAll("[data-complete]").forEach(offerCompletions);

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

async function keepFresh(part) {
  for (;;) {
    await new Promise((resume) => setTimeout(resume, 4000));
    const answer = document.hidden ? null : await fetch(part.dataset.refresh).catch(() => null);
    if (answer?.ok) part.innerHTML = await answer.text();
  }
}
document.querySelectorAll("[data-refresh]").forEach(keepFresh);

// What every page does: the theme, the "/" key, and the filter of a change report.
(() => {
  const root = document.documentElement;
  const remembered = (theme) => {
    try {
      return theme ? localStorage.setItem("nir-replay-theme", theme) : localStorage.getItem("nir-replay-theme");
    } catch {
      return null; // Browsers may refuse storage to a page on disk.
    }
  };
  if (remembered()) root.dataset.theme = remembered();
  document.getElementById("theme").addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    remembered((root.dataset.theme = isDark ? "light" : "dark"));
  });

  const box = document.querySelector("input[type=search]");
  addEventListener("keydown", (event) => {
    if (box && event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
    }
  });

  const filter = document.getElementById("filter");
  if (!filter) return;
  const apply = () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const line of document.querySelectorAll(".changes > li")) {
      line.hidden = !`${line.textContent} ${line.dataset.names}`.toLowerCase().includes(wanted);
    }
    for (const part of document.querySelectorAll(".report section")) {
      part.hidden = !part.querySelector(".changes > li:not([hidden])");
    }
    document.getElementById("nothing").hidden = Boolean(document.querySelector(".report section:not([hidden])"));
  };
  filter.addEventListener("input", apply);
  filter.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  if (filter.value) apply();
})();

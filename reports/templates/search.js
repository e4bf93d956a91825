// Finds names, and lists what happened to each.
(() => {
  const MOST_NAMES = 25, MOST_EVENTS = 5;
  const box = document.getElementById("search");
  const results = document.getElementById("results"), found = document.getElementById("found");
  const lowered = NAMES.names.map(([name]) => name.toLowerCase());

  function eventLine(name, [commit, what]) {
    const [hash, date, release] = NAMES.commits[commit];
    const line = element("li", {}, `${date} `, commitLink(hash), ` ${NAMES.happenings[what]}`);
    if (release >= 0) {
      const [title, path] = NAMES.releases[release];
      line.append(" in ", element("a", { href: `${path}#q=${encodeURIComponent(name)}` }, title));
    }
    line.append(described(hash) && `:${described(hash)}`);
    return line;
  }

  function result([name, events]) {
    const item = element("li", {}, element("code", {}, name));
    const record = name.split(".")[0];
    if (recordNumbers.has(record)) {
      item.append(element("a", { href: `record.html#name=${encodeURIComponent(record)}` }, "layout"));
    }
    const list = (some) => element("ul", {}, ...some.map((event) => eventLine(name, event)));
    const newestFirst = [...events].reverse(), earlier = newestFirst.slice(MOST_EVENTS);
    item.append(list(newestFirst.slice(0, MOST_EVENTS)));
    if (earlier.length) item.append(element("details", {}, element("summary", {}, `${earlier.length} earlier`), list(earlier)));
    return item;
  }

  function search() {
    const wanted = box.value.trim().toLowerCase();
    const rank = (at) => (lowered[at] === wanted || lowered[at].endsWith(`.${wanted}`) ? 0 : 1000) + lowered[at].length;
    const hits = wanted ? [...lowered.keys()].filter((at) => lowered[at].includes(wanted)) : [];
    hits.sort((first, second) => rank(first) - rank(second));
    results.replaceChildren(...hits.slice(0, MOST_NAMES).map((at) => result(NAMES.names[at])));
    results.hidden = !hits.length;
    found.hidden = !wanted;
    const rest = hits.length > MOST_NAMES ? `; these are the nearest ${MOST_NAMES}` : "";
    found.textContent = `${hits.length || "No"} ${hits.length === 1 ? "name matches" : "names match"}${rest}.`;
  }

  box.addEventListener("input", search);
  box.addEventListener("keydown", (event) => event.key === "Enter" && results.querySelector("a")?.focus());
  box.value ||= new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  search();
})();

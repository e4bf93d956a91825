// Draws one record: all its versions as strips, and one of them bit by bit on every target.
// Its data file calls `showRecord`.
const byId = (id) => document.getElementById(id);
const LONGEST_DRAWN = 16; // Bits of one member, beyond which its whole rows are drawn as one.

function unpacked(story) {
  return story.versions.map(([hash, date, name, members, layouts]) => ({
    hash, date, name,
    members: members.map((at) => story.members[at]),
    layouts: layouts.map((at) => story.layouts[at]),
  }));
}

// The members that take up bits on one target, each with its place.
function fields(version, target) {
  const layout = version.layouts[target];
  if (!layout) return [];
  const placed = version.members.map((member, at) => ({ ...member, start: layout.offsets[at], bits: layout.sizes[at] }));
  const holes = layout.holes.map(([start, bits]) => ({ name: "", declaration: "hole", role: "hole", start, bits }));
  return [...placed.filter((each) => each.role !== "container" && each.start >= 0 && each.bits > 0), ...holes];
}

function painted(field, hues, label, isFresh = false) {
  const title = `${field.declaration}: bits ${field.start} to ${field.start + field.bits - 1}`;
  const box = element("div", { className: `field ${field.role}${isFresh ? " fresh" : ""}`, title }, label);
  box.style.setProperty("--hue", hues.get(field.name) ?? 0);
  return box;
}

const leaf = (field) => field.name.split(".").pop().replace(/^<.*/, "");

function strip(version, hues, widest) {
  const row = element("div", { className: "strip" });
  // Drawn last, the first arm of a union lies on top.
  for (const field of fields(version, 0).reverse()) {
    const share = (100 * field.bits) / widest;
    const box = painted(field, hues, share > 2.5 ? leaf(field) : "");
    Object.assign(box.style, { left: `${(100 * field.start) / widest}%`, width: `${share}%` });
    row.append(box);
  }
  return row;
}

function bitGrid(version, target, hues, fresh) {
  const grid = element("div", { className: "bits" });
  const rowBits = version.layouts.every((layout) => !layout || layout.size <= 16) ? 8 : 16;
  grid.style.setProperty("--columns", rowBits);
  const all = fields(version, target);
  const holes = all.filter((each) => each.role === "hole");
  const ordered = all.filter((each) => each.role !== "hole").flatMap((field) => {
    const before = holes.findIndex((hole) => hole.start + hole.bits === field.start);
    return before < 0 ? [field] : [...holes.splice(before, 1), field];
  });
  let line = 0, lastRow = -1, reached = 0;
  for (const field of [...ordered, ...holes]) {
    const end = field.start + field.bits;
    const isLong = field.bits > LONGEST_DRAWN;
    for (let bit = field.start; bit < end; ) {
      const row = Math.floor(bit / rowBits), column = bit % rowBits;
      const span = Math.min(rowBits - column, end - bit);
      if (row !== lastRow || bit < reached) {
        const label = element("small", {}, String((row * rowBits) / 8));
        label.style.gridRow = ++line;
        grid.append(label);
      }
      const skips = isLong && span === rowBits;
      const text = skips ? `${leaf(field)} \u22ef ${Math.floor(field.bits / 8)} bytes` : bit === field.start && span > 1 ? leaf(field) : "";
      const box = painted(field, hues, text, fresh.has(field.name));
      box.style.gridArea = `${line} / ${column + 2} / auto / span ${span}`;
      box.style.setProperty("--span", span);
      grid.append(box);
      lastRow = row;
      reached = bit = skips ? end - (end % rowBits) : bit + span;
    }
  }
  return grid;
}

function memberTable(version, hues) {
  const place = (member, layout, at) => {
    const bit = layout?.offsets[at] ?? -1;
    return bit < 0 ? "\u2013" : `${Math.floor(bit / 8)}${member.isBitField ? `.${bit % 8}` : ""}`;
  };
  const headers = CATALOG.targets.map((target) => element("th", { className: "number", scope: "col" }, target));
  const rows = version.members.map((member, at) => {
    const places = version.layouts.map((layout) => place(member, layout, at));
    const swatch = element("span", { className: `swatch field ${member.role === "value" ? "" : "filler"}` });
    swatch.style.setProperty("--hue", hues.get(member.name));
    const name = element("td", {}, swatch, element("code", {}, member.declaration));
    name.style.paddingLeft = `${member.depth * 20}px`;
    const cells = places.map((text) => element("td", { className: text === places[0] ? "number" : "number differs" }, text));
    return element("tr", {}, name, ...cells);
  });
  const head = element("tr", {}, element("th", { scope: "col" }, "Member"), ...headers);
  return [element("thead", {}, head), element("tbody", {}, ...rows)];
}

// What a version did to the one before it: the names that it added or changed, and the same in words.
function news(version, previous) {
  if (!previous) return [new Set(), "the first version"];
  const before = new Map(previous.members.map((member, at) => [member.name, { member, at }]));
  const now = new Set(version.members.map((member) => member.name));
  const added = version.members.filter((member) => !before.has(member.name));
  const changed = version.members.filter((member) => (before.get(member.name)?.member ?? member).declaration !== member.declaration);
  const removed = previous.members.filter((member) => !now.has(member.name));
  const moved = version.members.filter((member, at) => member.role === "value" && before.has(member.name) &&
    version.layouts.some((layout, target) => layout?.offsets[at] !== previous.layouts[target]?.offsets[before.get(member.name).at]));
  const said = (verb, members) => members.length && `${verb} ${members.length > 4 ? `${members.length} members` : members.map((each) => each.name).join(", ")}`;
  const parts = [
    version.name !== previous.name && `renames ${previous.name}`,
    said("adds", added), said("removes", removed), said("changes", changed), said("moves", moved),
  ].filter(Boolean);
  return [new Set([...added, ...changed].map((member) => member.name)), parts.join("; ") || "changes only a size or a spelling"];
}

function showRecord(story) {
  const versions = unpacked(story);
  const hues = new Map([...new Set(story.members.map((member) => member.name))].map((name, at) => [name, (210 + at * 137.5) % 360]));
  const widest = 8 * Math.max(1, ...versions.map((version) => version.layouts[0]?.size ?? 0));
  const slider = byId("version");
  const buttons = versions.map((version, at) => element("button", { type: "button", tabIndex: -1, onclick: () => show(at) }, version.date));

  function show(wanted) {
    const at = Math.max(0, Math.min(wanted, versions.length - 1)), version = versions[at];
    const [fresh, words] = news(version, versions[at - 1]);
    slider.value = at;
    slider.setAttribute("aria-valuetext", version.date);
    buttons.forEach((button, each) => button.setAttribute("aria-current", each === at));
    byId("strips").scrollTop = buttons[at].offsetTop - buttons[0].offsetTop - 150;
    byId("caption").replaceChildren(element("strong", {}, version.date), " ", commitLink(version.hash), `${described(version.hash)}: ${words}`);
    byId("targets").replaceChildren(...version.layouts.map((layout, target) => element("div", { className: "card" },
      element("h3", {}, CATALOG.targets[target]),
      element("small", { className: "soft" }, layout ? `${layout.size} bytes, aligned to ${layout.align}` : "not declared"),
      bitGrid(version, target, hues, fresh))));
    byId("members").replaceChildren(...memberTable(version, hues));
  }

  const formerly = [...new Set(versions.map((version) => version.name))].filter((name) => name !== story.name);
  document.title = byId("name").textContent = story.name;
  byId("about").textContent = `${versions.length} ${versions.length === 1 ? "version" : "versions"}, drawn first as on ${CATALOG.targets[0]}.` +
    (formerly.length ? ` Formerly ${formerly.join(", ")}.` : "") + (story.removed ? ` Removed on ${story.removed}.` : "");
  byId("strips").replaceChildren(...versions.flatMap((version, at) =>
    [buttons[at], Object.assign(strip(version, hues, widest), { onclick: () => show(at) })]));
  byId("story").hidden = false;
  slider.max = versions.length - 1;
  slider.oninput = () => show(Number(slider.value));
  byId("earlier").onclick = () => show(Number(slider.value) - 1);
  byId("later").onclick = () => show(Number(slider.value) + 1);
  const commit = new URLSearchParams(location.hash.slice(1)).get("commit");
  const asked = commit ? versions.findIndex((version) => version.hash.startsWith(commit)) : -1;
  show(asked < 0 ? versions.length - 1 : asked);
}

function load() {
  const name = new URLSearchParams(location.hash.slice(1)).get("name");
  if (recordNumbers.has(name)) {
    document.body.append(element("script", { src: `records/${recordNumbers.get(name)}.js` }));
  } else if (name !== null || byId("story").hidden) {
    byId("story").hidden = true;
    byId("about").replaceChildren("No record has that name. ", element("a", { href: "index.html#layouts" }, "See them all."));
  }
}

addEventListener("hashchange", load);
load();

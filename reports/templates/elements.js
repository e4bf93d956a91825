// Builds elements from data. Strings only ever become text.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function commitLink(hash) {
  const properties = { className: "hash", ...(CATALOG.commitUrl && { href: CATALOG.commitUrl + hash }) };
  return element(CATALOG.commitUrl ? "a" : "span", properties, hash.slice(0, 11));
}

function described(hash) {
  return Object.hasOwn(CATALOG.described, hash) ? ` ${CATALOG.described[hash]}` : "";
}

const recordNumbers = new Map(CATALOG.records);

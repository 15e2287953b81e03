// Builds elements. Whatever is not an element becomes text, so no data is ever read as markup.

function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  return put(element, children);
}

// Replaces the element's children. Lists are flattened, and what is missing is left out.
export function put(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...present);
  return element;
}

// As in h("p.note", { id: "x" }, "text"). The properties may be left out.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export function svg(tag, properties, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

// A sentence in which code stands between backticks.
export function prose(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}

export function number(value) {
  return value.toLocaleString("en");
}

export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

// It never rounds to none or to all.
export function percent(part, whole) {
  const share = Math.round((100 * part) / Math.max(whole, 1));
  if (share === 0 && part > 0) return "<1%";
  return share === 100 && part < whole ? ">99%" : `${share}%`;
}

export function card(title, ...children) {
  return h("section.card", title && h("h2", title), children);
}

export function note(...children) {
  return h("p.note", children);
}

export function keyButton(key, label, onclick, kind = "") {
  return h(
    `button.${kind}`,
    { type: "button", "aria-keyshortcuts": key, onclick },
    label,
    h("kbd", key),
  );
}

// Building elements. Strings only ever become text nodes, and the content security policy forbids anything else.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return show(element, children);
}

/** Replace an element's children. Nested lists are flattened, and null, false and "" are left out. */
export function show(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

const facts = new WeakMap();

/** Whether what an element shows differs from when this was last asked, so that it must be drawn again. */
export function changed(element, ...now) {
  const before = facts.get(element);
  return facts.set(element, JSON.stringify(now)).get(element) !== before;
}

/** h("p.muted", {title: "…"}, "text"). The attributes are optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = fill(document.createElement(tag || "div"), rest[0]?.constructor === Object ? rest.shift() : {}, rest);
  element.classList.add(...classes.filter(Boolean));
  return element;
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const ICONS = {
  accept: "M5 12.5l4.5 4.5L19 7",
  reject: "M6 6l12 12M18 6L6 18",
  add: "M12 5v14M5 12h14",
  undo: "M8 5L4 9l4 4M4 9h10a5.5 5.5 0 010 11h-3",
  data: "M6 3h8l5 5v13H6zM13 3v6h6",
  advice: "M4 7l2 2 3-4M4 17l2 2 3-4M13 7h7M13 17h7",
  terms: "M5 20v-8M12 20V4M19 20v-5",
  uploads: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2",
  keywords: "M4 6h16M4 12h16M4 18h7M17 15.5v5M14.5 18h5",
  negatives: "M12 3a9 9 0 100 18 9 9 0 000-18zM5.7 5.7l12.6 12.6",
  try: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM15.5 15.5L21 21",
  rivals: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 8a4 4 0 100 8 4 4 0 000-8zM12 12h.01",
  plan: "M3 4h18v16H3zM12 4v16M12 13h9",
  gap: "M9 6a6 6 0 100 12A6 6 0 009 6zM15 6a6 6 0 100 12 6 6 0 000-12z",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  warning: "M12 4l9.5 16h-19zM12 10v4M12 17h.01",
  theme: "M20 14.5A8.5 8.5 0 119.5 4 7 7 0 0020 14.5z",
  keys: "M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14h8",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5",
};

export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
}

// Making and updating elements. Text enters the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(colour) {
  const made = element("span", { className: "swatch" });
  made.style.background = colour;
  return made;
}

function fill(bar, share) {
  bar.style.setProperty("--level", `${100 * share}%`);
}

// Leaves unchanged text alone, which spares the browser laying out a long roster again.
function rewrite(node, value) {
  if (node.data !== String(value)) node.data = value;
}

// Makes a list of buttons one stop for the Tab key. Up, Down, Home and End move within it.
class TabStop {
  #list;
  #stop = null;

  constructor(list) {
    this.#list = list;
    list.addEventListener("focusin", ({ target }) => target !== list && this.#moveTo(target));
    list.addEventListener("keydown", (event) => {
      const buttons = [...list.querySelectorAll("button:not([hidden])")];
      const at = buttons.indexOf(event.target);
      const next = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: buttons.length - 1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      buttons[next]?.focus();
    });
  }

  // Where Tab enters the list, unless the reader is in it already.
  offer(button) {
    if (!this.#list.contains(document.activeElement)) this.#moveTo(button);
  }

  #moveTo(button) {
    if (this.#stop === button) return;
    if (this.#stop) this.#stop.tabIndex = -1;
    this.#stop = Object.assign(button, { tabIndex: 0 });
  }
}

// Editor gives a textarea line numbers. It leaves Tab alone, so the keyboard is never trapped.
export class Editor {
  #area;
  #gutter;

  constructor(area) {
    this.#area = area;
    this.#gutter = area.previousElementSibling;
    area.addEventListener("input", () => this.#number());
    area.addEventListener("scroll", () => (this.#gutter.scrollTop = area.scrollTop));
    this.#number();
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#number();
  }

  // select focuses a line, counted from 1.
  select(line) {
    const lines = this.text.split("\n");
    const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
    this.#area.focus();
    this.#area.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
    const lineHeight = parseFloat(getComputedStyle(this.#area).lineHeight);
    this.#area.scrollTo(0, line * lineHeight - this.#area.clientHeight / 2);
  }

  #number() {
    this.#gutter.textContent = this.text.split("\n").map((_, i) => i + 1).join("\n");
  }
}

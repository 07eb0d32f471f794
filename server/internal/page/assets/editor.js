const withLF = (text) => text.replace(/\r\n?/g, "\n");

// Editor gives a textarea line numbers, a file to open, and the line ends that a textarea drops.
// It leaves Tab alone, so the keyboard is never trapped.
export class Editor {
  #area;
  #gutter;
  // #given is the text as it was last set, pasted whole or opened.
  #given = "";
  // fileName is that of the opened file, until another text takes its place.
  fileName = "";

  constructor(area) {
    this.#area = area;
    this.#gutter = area.previousElementSibling;
    area.addEventListener("paste", ({ clipboardData }) => this.#pasted(clipboardData.getData("text/plain")));
    area.addEventListener("input", () => this.#number());
    area.addEventListener("scroll", () => (this.#gutter.scrollTop = area.scrollTop));
    this.#number();
  }

  get text() {
    const shown = this.#area.value;
    if (withLF(this.#given) === shown) return this.#given;
    return this.#given.includes("\r\n") ? shown.replaceAll("\n", "\r\n") : shown;
  }

  set text(text) {
    this.#area.value = this.#given = text;
    this.fileName = "";
    this.#number();
  }

  set readOnly(readOnly) {
    this.#area.readOnly = readOnly;
  }

  // select focuses a line, counted from 1.
  select(line) {
    const lines = this.#area.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
    this.#area.focus();
    this.#area.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
    const lineHeight = parseFloat(getComputedStyle(this.#area).lineHeight);
    this.#area.scrollTo(0, line * lineHeight - this.#area.clientHeight / 2);
  }

  #pasted(text) {
    const { selectionStart, selectionEnd, value, readOnly } = this.#area;
    const rest = value.slice(0, selectionStart) + value.slice(selectionEnd);
    if (readOnly || rest.trim()) return;
    this.#given = text;
    this.fileName = "";
  }

  #number() {
    this.#gutter.textContent = this.#area.value.split("\n").map((_, i) => i + 1).join("\n");
  }
}

const maxFile = 4 << 20;

// readFile keeps a byte order mark, and refuses what it could only mangle.
export async function readFile(file) {
  if (file.size > maxFile) throw new Error(`${file.name} is larger than 4 MiB, the limit; use the command line`);
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8; save it as that`);
  }
}

// Gathers the input, and keeps the result in step with it. Nothing is stored, since a release may hold a password.
import { Editor, readFile } from "./editor.js";
import * as profiles from "./profiles.js";
import { showMessage, showView } from "./result.js";
import { callJSON } from "./service.js";

const typingPause = 350;
// patience is how long an old result stays on show, dimmed.
const patience = 2000;
const byId = (id) => document.getElementById(id);
const [form, result] = [byId("input"), byId("result")];
const editors = { release: new Editor(byId("release")), profile: profiles.editor, nodes: new Editor(byId("nodes")) };
const example = { release: editors.release.text, nodes: editors.nodes.text };

// view is the answer for the input as it is now, or null while there is none.
let view = null;
let running = new AbortController();
let timer;

// request fixes the input as it is now. Blobs keep their line ends, which a form's text fields do not.
function request() {
  const fields = [...new FormData(form)].map(([name, value]) => [name, value.replace(/\s/g, "")]);
  const query = new URLSearchParams(fields.filter(([, value]) => value));
  const body = new FormData();
  body.append("manifests", new Blob([editors.release.text]));
  profiles.addTo(query, body);
  const nodes = editors.nodes.text;
  if (/\b(kind|items|metadata)"?:[\s"[{]/.test(nodes)) body.append("nodes", new Blob([nodes]));
  else nodes.match(/[^\s,]+/g)?.forEach((taint) => query.append("taint", taint));
  return { address: `view?${query}`, body };
}

function setView(next) {
  view = next;
  byId("copy").disabled = byId("download").disabled = !view?.patched;
  byId("download-profile").disabled = !view?.pinsOwn;
  byId("starter").hidden = !view?.starter || profiles.ownText().trim() !== "";
}

// supersede drops the result, and the preview that is due or under way.
function supersede() {
  clearTimeout(timer);
  running.abort();
  running = new AbortController();
  result.ariaBusy = "true";
  setView(null);
  byId("release-hint").textContent = editors.release.text === example.release
    ? "An example; paste your own"
    : editors.release.fileName || "With any ConfigMaps that it needs";
  return running.signal;
}

async function preview() {
  const signal = supersede();
  timer = setTimeout(() => showMessage("", "Waiting for the service"), patience);
  try {
    await profiles.list(signal);
    if (editors.release.text.trim()) await ask(signal);
    else showMessage("", "Paste a HelmRelease", "of rancher, fleet or fleet-agent to see what it would become.");
  } catch (error) {
    if (!signal.aborted) showMessage("error", "No preview", error.message);
  }
  if (signal.aborted) return;
  clearTimeout(timer);
  result.ariaBusy = "false";
}

async function ask(signal) {
  const { address, body } = request();
  const answer = await callJSON(address, "refused", { method: "POST", body, signal });
  signal.throwIfAborted();
  showView(answer);
  setView(answer);
}

function fail(error) {
  supersede();
  showMessage("error", "No preview", error.message);
  result.ariaBusy = "false";
}

// adopt starts a release of the user's from its own pin, and drops what is left of the example.
function adopt(text) {
  if (!text?.includes("HelmRelease")) return;
  const fromExample = profiles.isExample();
  if (fromExample) {
    profiles.setOwn("");
    form.elements.admission.checked = false;
    if (editors.nodes.text === example.nodes) editors.nodes.text = "";
  }
  if (fromExample || text.includes("farrier.io/profile")) profiles.choosePin();
}

async function open(name, file) {
  const text = await readFile(file);
  if (name === "profile") profiles.setOwn(text, file.name);
  else Object.assign(editors[name], { text, fileName: file.name });
  if (name === "release") adopt(text);
  preview();
}

async function copy() {
  const button = byId("copy");
  const copied = await navigator.clipboard.writeText(view.patched).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Not allowed";
  setTimeout(() => (button.textContent = "Copy patched"), 1500);
}

function save(text, fileName, stem) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = fileName || stem + (/^\s*[{[]/.test(text) ? ".json" : ".yaml");
  link.click();
  URL.revokeObjectURL(link.href);
}

function hasWork() {
  const typed = (text, original) => text.trim() !== "" && text !== original;
  const ownProfile = profiles.ownText().trim() !== "" && !profiles.isExample();
  return ownProfile || typed(editors.release.text, example.release) || typed(editors.nodes.text, example.nodes);
}

byId("release").addEventListener("beforeinput", ({ data }) => adopt(data));
byId("choice").addEventListener("change", () => profiles.showChoice().catch(fail));
for (const button of document.querySelectorAll("[data-open]")) {
  const picker = button.nextElementSibling;
  button.addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => open(button.dataset.open, picker.files[0]).catch(fail).finally(() => (picker.value = "")));
}
form.addEventListener("input", ({ target }) => {
  if (target.type === "file") return;
  supersede();
  timer = setTimeout(preview, target.matches("select, [type=checkbox]") ? 0 : typingPause);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  preview();
});
document.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) preview();
});
addEventListener("beforeunload", (event) => hasWork() && event.preventDefault());
document.addEventListener("click", ({ target: { dataset } }) => editors[dataset.source]?.select(Number(dataset.line)));
byId("show").addEventListener("click", () => result.scrollIntoView());
byId("starter").addEventListener("click", () => {
  profiles.setOwn(view.starter);
  profiles.chooseOwn();
  preview();
});
byId("copy").addEventListener("click", copy);
byId("download").addEventListener("click", () => save(view.patched, editors.release.fileName, "release"));
byId("download-profile").addEventListener("click", () => save(profiles.ownText(), profiles.ownFileName(), "profile"));
// Browsers give the clipboard only to HTTPS and localhost.
byId("copy").hidden = !navigator.clipboard;

preview();

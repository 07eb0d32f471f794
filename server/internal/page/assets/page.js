// Gathers the input and calls the service. Addresses are relative, so the page works under a proxy's prefix.
import { Editor } from "./editor.js";
import { showMessage, showReport } from "./result.js";

const typingPause = 350;
const byId = (id) => document.getElementById(id);
const [form, choice, own, result] = ["input", "choice", "own", "result"].map(byId);
const editors = { release: new Editor(byId("release")), profile: new Editor(byId("profile")) };

// draft keeps the user's own profile while another is on show.
let draft = editors.profile.text;
// patched gets the whole stream for the result that is on show.
let patched;
let running = new AbortController();
let timer;

// call throws the service's problem document. A 422 holds a report, so it is an answer.
async function call(address, accept, options) {
  const response = await fetch(address, { ...options, headers: { Accept: accept } });
  if (response.ok || response.status === 422) return response;
  const isProblem = response.headers.get("Content-Type") === "application/problem+json";
  throw new Error(isProblem ? (await response.json()).detail : `the service answered ${response.status}; try again`);
}

// request fixes the input as it is now. Blobs keep their line ends, which a form's text fields do not.
function request() {
  const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value));
  const body = new FormData();
  body.append("manifests", new Blob([editors.release.text]));
  if (choice.value) query.set("profile", choice.value);
  else if (own.selected && draft.trim()) body.append("profile", new Blob([draft]));
  return (accept, signal) => call(`v1/preview?${query}`, accept, { method: "POST", body, signal });
}

// supersede drops the preview that is due or under way, whose answer would be stale.
function supersede() {
  clearTimeout(timer);
  running.abort();
  running = new AbortController();
  result.ariaBusy = "true";
  return running.signal;
}

async function preview() {
  const signal = supersede();
  try {
    if (editors.release.text.trim()) await showPreview(request(), signal);
    else showMessage("", "Paste a HelmRelease", "of rancher, fleet or fleet-agent to see what it would become.");
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
  if (!signal.aborted) result.ariaBusy = "false";
}

async function showPreview(ask, signal) {
  const response = await ask("application/json", signal);
  const report = await response.json();
  const changed = response.ok && report.releases.some((release) => release.changed);
  showReport(report, changed ? await (await ask("text/x-diff", signal)).text() : "");
  patched = async () => (await ask("application/yaml")).text();
}

function showFailure(error) {
  showMessage("error", "No preview", error instanceof TypeError ? "the service did not answer; check that it is running" : error.message);
}

async function listProfiles() {
  const { profiles } = await (await call("v1/profiles", "application/json")).json();
  for (const { name, digest } of profiles) {
    const namesakes = profiles.filter((profile) => profile.name === name).length > 1;
    choice.add(new Option(namesakes ? `${name} (${digest.slice(7, 15)})` : name, `${name}@${digest}`));
  }
}

async function showChoice() {
  const chosen = choice.selectedOptions[0];
  let text = own.selected ? draft : "";
  if (chosen.value) text = await (await call(`v1/profiles/${encodeURIComponent(chosen.value)}`, "application/yaml")).text();
  if (chosen.selected) editors.profile.text = text;
}

async function copy() {
  const button = byId("copy");
  const copied = await navigator.clipboard.writeText(await patched()).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Not allowed";
  setTimeout(() => (button.textContent = "Copy patched"), 1500);
}

async function download() {
  const text = await patched();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = /^\s*[{[]/.test(text) ? "release.json" : "release.yaml";
  link.click();
  URL.revokeObjectURL(link.href);
}

byId("profile").addEventListener("input", () => {
  draft = editors.profile.text;
  own.selected = true;
});
choice.addEventListener("change", () => showChoice().catch(showFailure));
form.addEventListener("input", ({ target }) => {
  supersede();
  timer = setTimeout(preview, target === choice || target.type === "checkbox" ? 0 : typingPause);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  preview();
});
document.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) preview();
});
result.addEventListener("click", ({ target: { dataset } }) => editors[dataset.source]?.select(Number(dataset.line)));
byId("copy").addEventListener("click", () => copy().catch(showFailure));
byId("download").addEventListener("click", () => download().catch(showFailure));
// Browsers give the clipboard only to HTTPS and localhost.
byId("copy").hidden = !navigator.clipboard;

listProfiles().then(preview, showFailure);

// The choice of profile, and the user's own one.
import { Editor } from "./editor.js";
import { call, callJSON } from "./service.js";

const [choice, own, pin, area] = ["choice", "own", "pin", "profile"].map((id) => document.getElementById(id));
export const editor = new Editor(area);

const example = editor.text;
// draft is the user's own profile. Another is only ever shown in its place, read-only.
let draft = { text: example, fileName: "" };
let listed = false;

area.addEventListener("input", () => (draft = { text: editor.text, fileName: editor.fileName }));

export const ownText = () => draft.text;
export const ownFileName = () => draft.fileName;
export const isExample = () => draft.text === example;

// setOwn replaces the user's own profile, and shows it.
export function setOwn(text, fileName = "") {
  draft = { text, fileName };
  if (choice.value) own.selected = true;
  showOwn();
}

export const chooseOwn = () => choose(own);
export const choosePin = () => choose(pin);

function choose(option) {
  option.selected = true;
  showOwn();
}

function showOwn() {
  editor.text = draft.text;
  editor.fileName = draft.fileName;
  editor.readOnly = false;
}

export async function showChoice() {
  const chosen = choice.selectedOptions[0];
  if (!chosen.value) return showOwn();
  editor.readOnly = true;
  editor.text = "";
  const text = await call(`v1/profiles/${encodeURIComponent(chosen.value)}`, "application/yaml");
  if (chosen.selected) editor.text = `# Read-only. Your own profile is kept.\n${text}`;
}

// list asks until it has once been answered.
export async function list(signal) {
  if (listed) return;
  const { profiles } = await callJSON("v1/profiles", "profiles", { signal });
  for (const { name, digest } of profiles) {
    const namesakes = profiles.filter((profile) => profile.name === name).length > 1;
    choice.add(new Option(namesakes ? `${name} (${digest.slice(7, 15)})` : name, `${name}@${digest}`));
  }
  listed = true;
}

// addTo puts the choice in a request.
export function addTo(query, body) {
  if (choice.value) return query.set("profile", choice.value);
  if (draft.text.trim()) body.append("profile", new Blob([draft.text]));
  if (pin.selected) query.set("keepPins", "true");
}

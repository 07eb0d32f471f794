// Draws the result. Whatever came from the user or the service becomes a text node, never markup.

const routes = {
  values: "a chart value feeds it",
  "post-render": "Flux patches the rendered manifest",
  admission: "only pod admission can change it",
  none: "nothing reaches it",
};
// verdicts has the words for each, the worst first.
const verdicts = { pending: "Pending", unknown: "unknown", "returns-to-cordoned": "stalls drains", schedules: "schedules", absent: "absent" };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

// fill shows a card only if it has something to show.
function fill(id, selector, children) {
  const card = document.getElementById(id);
  const content = document.createDocumentFragment();
  children.forEach((child) => content.append(child));
  card.querySelector(selector).replaceChildren(content);
  card.hidden = children.length === 0;
}

function summarise(tone, headline, ...detail) {
  document.getElementById("answer").dataset.tone = tone;
  document.getElementById("summary").replaceChildren(element("strong", "", headline), " ", element("span", "", ...detail));
}

// place is a button that selects a line of one of the inputs.
function place(file, line) {
  const source = file === "profile" || file === "nodes" ? file : "release";
  const button = element("button", "place", `${source === "release" ? "" : source} line ${line}`.trim());
  button.type = "button";
  Object.assign(button.dataset, { source, line });
  return button;
}

export function showMessage(tone, headline, detail = "") {
  const [, file, line, rest] = /^(?:(profile|nodes), )?line (\d+)(:.*)$/s.exec(detail) ?? [];
  summarise(tone, headline, ...(line ? [place(file, line), rest] : [detail]));
  fill("findings", "ul", []);
  fill("diff", ".lines", []);
  fill("coverage", ".tables", []);
}

export function showView(view) {
  const messages = view.messages ?? [];
  const releases = (view.releases ?? []).filter((release) => release.chart);
  const covered = releases.filter((release) => release.rows?.length);
  const described = releases.slice(0, 3).map(describe).join("; ") + (releases.length > 3 ? `; and ${releases.length - 3} more` : "");
  const [tone, headline, detail = ""] = outcome(view, releases, messages);
  summarise(tone, headline, detail, element("span", "muted", described));
  fill("findings", "ul", messages.map(messageItem));
  showDiff(view.diff);
  fill("coverage", ".tables", covered.length ? [...covered.map((r) => coverageTable(r, covered.length > 1)), legend(covered)] : []);
}

// outcome is green only where every pod was judged, and would schedule.
function outcome(view, releases, messages) {
  const errors = messages.filter((message) => message.severity === "error").length;
  const rows = releases.flatMap((release) => release.rows ?? []);
  const having = (verdict) => rows.filter((row) => row.after === verdict).length;
  const changed = releases.filter((release) => release.changed).length;
  const change = changed ? `${count(changed, "release")} would change` : "Nothing to change";
  const when = changed ? "after the patch" : "as it is";
  if (view.refused) return ["error", `${count(errors, "error")} to fix first`];
  if (!releases.length) return ["warning", "No Rancher or Fleet release found"];
  if (having("pending")) return [errors ? "error" : "warning", `Pods would stay Pending ${when}`, `${change}.`];
  if (releases.some((release) => !release.rows?.length) || having("unknown")) return ["warning", "Not checked", "The findings say why."];
  if (errors) return ["error", `${count(errors, "error")} ${when}`, `${change}.`];
  if (!rows.some((row) => row.after)) return ["info", change, "Give taints or nodes to see whether each pod would schedule."];
  const stalling = having("returns-to-cordoned");
  if (stalling) return ["warning", `Every pod would schedule ${when}, and ${count(stalling, "workload")} would stall drains`, `${change}.`];
  return ["good", `Every pod would schedule ${when}`, `${change}.`];
}

function describe({ name, chart, version, profile }) {
  return `${name}: ${chart} ${version}`.trim() + (profile && `, profile ${profile}`);
}

function messageItem({ severity, code, text, line, file, fixes, pastes }) {
  const heading = element("div", "heading", element("span", `badge ${severity}`, severity), element("code", "", code), line ? place(file, line) : "");
  const remedies = (fixes ?? []).map(({ workloads, remedy }) =>
    element("p", "fix", element("span", "muted", workloads ? `For ${workloads.join(", ")}: ` : "Fix: "), remedy));
  const lines = (pastes ?? []).map((paste) => element("pre", "", paste.replace(/^(?=.)/gm, "  ")));
  return element("li", "", heading, element("p", "", text), ...remedies, ...lines);
}

function showDiff(diff) {
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  const rows = [];
  let number = 0;
  // The first two lines name the file.
  for (const text of diff.split("\n").slice(2, -1)) {
    const kind = kinds[text[0]] ?? "";
    if (kind === "hunk") number = Number(/\+(\d+)/.exec(text)[1]);
    const numbered = kind === "added" || text[0] === " ";
    const row = element("div", kind, indented(kind === "hunk" ? text : text.slice(1)));
    row.dataset.line = numbered ? number++ : "";
    rows.push(row);
  }
  const total = (kind) => rows.filter((row) => row.className === kind).length;
  document.querySelector("#diff .muted").textContent = `+${total("added")} −${total("removed")}`;
  fill("diff", ".lines", rows);
}

// indented wraps a long line under its own start: at the margin, the rest would read as a key.
function indented(line) {
  const code = element("code", "", line);
  code.style.setProperty("--indent", `${/^ */.exec(line)[0].length + 2}ch`);
  return code;
}

// coverageTable has a row for the workloads that share their verdicts and routes.
function coverageTable({ name, rows }, captioned) {
  const rank = ({ before, after, route }) =>
    Object.keys(verdicts).indexOf(after || before) * 10 + Object.keys(routes).indexOf(route);
  const moments = ["before", "after"].filter((moment) => rows.some((row) => row[moment]));
  const routesOf = (row) => [row.route, ...Object.entries(row.fields ?? {}).map(([field, { route }]) => `${field}: ${route}`)];
  const groups = Map.groupBy(rows.toSorted((a, b) => rank(a) - rank(b)), (row) => [row.before, row.after, routesOf(row)].join());
  const badge = (verdict) => element("td", "", element("span", `badge ${verdict}`, verdicts[verdict]));
  const workload = (row) => [Object.assign(element("code", "", row.workload), { title: row.detail ?? "" }), " "];
  const line = (group) => element("tr", "",
    ...moments.map((moment) => badge(group[0][moment] || "absent")),
    element("td", "muted", ...routesOf(group[0]).map((text) => element("div", "", text))),
    element("td", "", ...group.flatMap(workload)));
  return element("table", "",
    captioned ? element("caption", "", name) : "",
    element("thead", "", element("tr", "", ...[...moments, "route", "workloads"].map((title) => element("th", "", title)))),
    element("tbody", "", ...[...groups.values()].map(line)));
}

function legend(releases) {
  const used = Object.keys(routes).filter((route) => releases.some((r) => r.rows.some((row) => row.route === route)));
  return element("p", "legend muted", ...used.flatMap((route) => [element("span", "", element("em", "", route), `: ${routes[route]}.`), " "]));
}

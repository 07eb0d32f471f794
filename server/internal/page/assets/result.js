// Draws the result. Whatever came from the user or the service becomes a text node, never markup.

const severities = ["error", "warning", "info"];
const routes = {
  values: "a chart value feeds it",
  "post-render": "Flux patches the rendered manifest",
  admission: "only Farrier's pod webhook can change it",
  none: "nothing reaches it",
};

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const nameOf = (release) => [release.namespace, release.name].filter(Boolean).join("/");

// fill shows a card only if it has something to show.
function fill(id, selector, children) {
  const card = document.getElementById(id);
  const content = document.createDocumentFragment();
  children.forEach((child) => content.append(child));
  card.querySelector(selector).replaceChildren(content);
  card.hidden = children.length === 0;
}

function summarise(tone, headline, ...detail) {
  const summary = document.getElementById("summary");
  summary.dataset.tone = tone;
  summary.replaceChildren(element("strong", "", headline), " ", element("span", "", ...detail));
}

// place is a button that selects a line of the release or the profile.
function place(source, line) {
  const button = element("button", "place", `${source === "profile" ? "profile line" : "line"} ${line}`);
  button.type = "button";
  Object.assign(button.dataset, { source, line });
  return button;
}

export function showMessage(tone, headline, detail) {
  const [, inProfile, line, rest] = /^(profile, )?line (\d+)(:.*)$/s.exec(detail) ?? [];
  summarise(tone, headline, ...(line ? [place(inProfile ? "profile" : "release", line), rest] : [detail]));
  fill("findings", "ul", []);
  fill("diff", ".lines", []);
  fill("coverage", ".tables", []);
}

export function showReport(report, diff) {
  const owners = [report, ...report.releases];
  const findings = owners
    .flatMap((owner) => owner.findings.map((finding) => ({ ...finding, owner: report.releases.length > 1 ? nameOf(owner) : "" })))
    .sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
  summariseReport(report.releases.filter((release) => release.chart), findings);
  fill("findings", "ul", findings.map(findingItem));
  showDiff(diff);
  const covered = report.releases.filter((release) => release.coverage.length > 0);
  fill("coverage", ".tables", covered.length ? [...covered.map((r) => coverageTable(r, covered.length > 1)), legend(covered)] : []);
}

function summariseReport(releases, findings) {
  const errors = findings.filter((finding) => finding.severity === "error").length;
  const changed = releases.filter((release) => release.changed).length;
  const described = releases.slice(0, 3).map(describe).join("; ") + (releases.length > 3 ? `; and ${releases.length - 3} more` : "");
  if (errors) summarise("error", `${count(errors, "error")} to fix first`, described);
  else if (!releases.length) summarise("warning", "No Rancher or Fleet release found");
  else if (changed) summarise("good", `${count(changed, "release")} would change`, described);
  else summarise("good", "Nothing to change", described);
}

function describe(release) {
  const profile = release.profile.name && `, profile ${release.profile.name}`;
  return `${nameOf(release)}: ${release.chart} ${release.version}`.trim() + profile;
}

function findingItem({ severity, code, message, path, line, file, owner }) {
  const where = element("span", "where", [owner, path].filter(Boolean).join(" · "));
  if (line) where.append(" ", place(file === "profile" ? "profile" : "release", line));
  return element("li", "",
    element("span", `badge ${severity}`, severity),
    element("div", "", element("div", "heading", element("code", "", code), where), element("p", "", message)));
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

function coverageTable(release, captioned) {
  const rank = ({ route }) => Object.keys(routes).indexOf(route);
  const names = Object.keys(release.coverage[0].fields ?? {});
  const badge = (route) => element("td", "", element("span", `badge ${route}`, route));
  const rows = release.coverage.toSorted((a, b) => rank(a) - rank(b)).map(({ workload, route, detail, fields }) => element("tr", "",
    element("td", "", element("code", "", workload), element("div", "muted", detail ?? "")),
    badge(route), ...names.map((name) => badge(fields?.[name].route ?? "none"))));
  return element("table", "",
    captioned ? element("caption", "", nameOf(release)) : "",
    element("thead", "", element("tr", "", ...["Workload", "Route", ...names].map((name) => element("th", "", name)))),
    element("tbody", "", ...rows));
}

function legend(releases) {
  const used = Object.keys(routes).filter((route) => releases.some((r) => r.coverage.some((c) => c.route === route)));
  return element("dl", "", ...used.flatMap((route) => [element("dt", "", route), element("dd", "", routes[route])]));
}

// The list of questions. What it shows stands in the address, as #questions?filter=Wrong&open=ID.

const [search, filters, group, entity, list, count, more, unknown] = "search filters group entity list count more unknown"
  .split(" ")
  .map((id) => document.getElementById(id));
const FIRST_PAGE = 12;
const NEXT_PAGE = 100;
const hasKeys = data.questions.some((q) => q.credit !== null);
const hasCovered = data.questions.some((q) => q.covered);
const isDoubtful = (q) => q.againstKey.length > 0;
const withVerdict = (word) => (q) => verdict(q) === word;
// Each with whether this run has a use for it.
const FILTERS = new Map(
  [
    ["All", () => true, true],
    ["Right", withVerdict("right"), hasKeys],
    ["Wrong", withVerdict("wrong"), hasKeys],
    ["Tied", withVerdict("tied"), data.questions.some(withVerdict("tied"))],
    ["No answer", withVerdict("no answer"), data.questions.some(withVerdict("no answer"))],
    ["Trained on", withVerdict("trained on"), data.questions.some(withVerdict("trained on"))],
    ["Doubtful key", isDoubtful, data.questions.some(isDoubtful)],
    ["Covered", (q) => q.covered, hasCovered],
    ["Not covered", (q) => !q.covered, hasCovered],
    ["Fixed by evidence", (q) => q.evidence > 0, data.closedBook],
    ["Broken by evidence", (q) => q.evidence < 0, data.closedBook],
    ["Fixed by linking", (q) => q.linking > 0, hasKeys && data.comparesLinking],
    ["Broken by linking", (q) => q.linking < 0, hasKeys && data.comparesLinking],
    ["Members disagree", (q) => new Set(q.votes.map((vote) => vote.choice)).size > 1, data.members.length > 1],
  ].filter(([, , isUseful]) => isUseful),
);
const groups = [...new Set(data.questions.map((q) => q.group).filter(Boolean))].sort();
let matches = [];

function view() {
  return new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
}

// Go to the same view but for `changes`, in which an empty value removes its key.
function change(changes, isNewStep) {
  const next = view();
  for (const [key, values] of Object.entries(changes)) {
    next.delete(key);
    for (const value of [values].flat()) if (value) next.append(key, value);
  }
  history[isNewStep ? "pushState" : "replaceState"]({}, "", `#questions?${next}`);
}

function narrow(changes, isNewStep = true) {
  change({ ...changes, open: "", shown: "" }, isNewStep);
  draw();
}

// A question without a key gets none.
function verdict(q) {
  if (q.unanswered) return "no answer";
  if (q.credit === null) return null;
  if (q.isTrainedOn) return "trained on";
  return q.credit === 1 ? "right" : q.credit ? "tied" : "wrong";
}

function row(q) {
  const word = verdict(q) ?? (q.isShort ? "written" : q.prediction);
  const style = { right: "good", wrong: "bad" }[verdict(q)] ?? "";
  const effects = ["evidence", "linking"]
    .filter((cause) => q[cause])
    .map((cause) => element("span", "tag", `${q[cause] > 0 ? "fixed" : "broken"} by ${cause}`));
  const parts = [element("span", `tag ${style}`, word), element("span", "text", ...withHits(q.question)), ...effects];
  if (isDoubtful(q)) parts.push(element("span", "tag bad", "doubtful key"));
  const against = q.againstKey.map(quoted);
  const details = element("details", "", element("summary", "", ...parts, element("span", "id", ...withHits(q.id)), ...against));
  const fill = () => details.open && details.children.length === 1 && details.append(opened(q));
  details.dataset.id = q.id;
  details.open = view().getAll("open").includes(q.id);
  fill();
  details.addEventListener("toggle", () => {
    fill();
    const open = view().getAll("open");
    if (!details.isConnected || open.includes(q.id) === details.open) return;
    change({ open: details.open ? [...open, q.id] : open.filter((id) => id !== q.id) }, details.open);
  });
  return details;
}

function extend(size) {
  const rows = matches.slice(list.children.length, list.children.length + size).map(row);
  list.append(...rows);
  more.hidden = list.children.length === matches.length;
  count.textContent = `${matches.length.toLocaleString("en")} of ${data.questions.length.toLocaleString("en")} questions`;
  return rows;
}

// What the address names, and this report lacks.
function unknownParts(wanted) {
  const known = {
    open: ["question", data.questions.map((q) => q.id)],
    filter: ["filter", [...FILTERS.keys()]],
    group: ["group", groups],
  };
  return Object.entries(known).flatMap(([key, [noun, names]]) =>
    wanted.getAll(key).filter((name) => !names.includes(name)).map((name) => `This report has no ${noun} “${name}”.`),
  );
}

// Set the controls and the list from the address.
function draw() {
  const wanted = view();
  const filter = FILTERS.has(wanted.get("filter")) ? wanted.get("filter") : "All";
  const [words, inGroup, title] = ["search", "group", "entity"].map((key) => wanted.get(key) ?? "");
  unknown.textContent = unknownParts(wanted).join(" ");
  if (search.value !== words) search.value = words;
  group.value = inGroup;
  entity.hidden = !title;
  entity.textContent = `Linked to ${title} ×`;
  sought = folded(words).split(/\s+/).filter(Boolean).map(patternOf);
  const found = data.questions.filter(
    (q) =>
      (!inGroup || q.group === inGroup) &&
      (!title || q.links.some((link) => link.title === title)) &&
      sought.every((pattern) => q.words.search(pattern) >= 0),
  );
  for (const input of filters.querySelectorAll("input")) {
    input.checked = input.value === filter;
    const total = found.filter(FILTERS.get(input.value)).length.toLocaleString("en");
    input.nextSibling.data = `${input.value} ${total}`;
  }
  matches = found.filter(FILTERS.get(filter));
  const open = wanted.getAll("open");
  const focused = list.contains(document.activeElement) && document.activeElement.closest("details").dataset.id;
  list.replaceChildren();
  extend(Math.max(FIRST_PAGE, Number(wanted.get("shown")) || 0, matches.findLastIndex((q) => open.includes(q.id)) + 1));
  [...list.children].find((details) => details.dataset.id === focused)?.firstChild.focus({ preventScroll: true });
}

// Draw, and scroll to the question that was opened last, or else to the address's section.
function arrive() {
  draw();
  const section = location.hash.slice(1).split("?")[0];
  const last = view().getAll("open").at(-1);
  const question = section === "questions" && list.children[matches.findIndex((q) => q.id === last)];
  (question || (section && document.getElementById(section)) || null)?.scrollIntoView();
  history.replaceState({}, "");
}

data.questions.forEach((q, index) => {
  q.index = index;
  q.words = folded([q.id, q.question, ...q.options, ...q.links.map((link) => link.title)].join(" "));
});
data.questions.sort((a, b) => isDoubtful(b) - isDoubtful(a));
for (const name of FILTERS.keys()) {
  const settings = { type: "radio", name: "filter", value: name, autocomplete: "off" };
  filters.append(element("label", "", Object.assign(element("input"), settings), name));
}
filters.hidden = FILTERS.size < 2;
group.append(new Option("All groups", ""), ...groups.map((name) => new Option(name, name)));
group.hidden = groups.length < 2;

search.addEventListener("input", () => narrow({ search: search.value }, !view().has("search")));
filters.addEventListener("change", ({ target }) => narrow({ filter: target.value === "All" ? "" : target.value }));
group.addEventListener("change", () => narrow({ group: group.value }));
entity.addEventListener("click", () => {
  narrow({ entity: "" });
  search.focus();
});
more.addEventListener("click", () => {
  extend(NEXT_PAGE)[0].firstChild.focus();
  change({ shown: list.children.length }, false);
});
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = link.getAttribute("href");
  // A link to a section keeps the list as it is.
  const next = address.includes("?") || !view().size ? address : `${address}?${view()}`;
  if (next !== location.hash) history.pushState({}, "", next);
  arrive();
  const section = document.getElementById(address.slice(1));
  (link.closest("#map") ? entity : section)?.focus({ preventScroll: true });
});
// An address that was typed has no state yet. On Back, the browser knows where to scroll.
addEventListener("popstate", ({ state }) => (state ? draw() : arrive()));
addEventListener("pageshow", draw);
addEventListener("beforeprint", () => extend(matches.length));
addEventListener("afterprint", draw);
arrive();

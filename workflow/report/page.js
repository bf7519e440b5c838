"use strict";
// The question browser. Texts reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const [search, filters, list, count, more] = ["search", "filters", "list", "count", "more"].map((id) =>
  document.getElementById(id),
);
const FIRST_PAGE = 12;
const NEXT_PAGE = 100;
const FILTERS = {
  All: () => true,
  Wrong: (q) => q.credit !== null && q.credit < 1,
  "Fixed by linking": (q) => q.linking > 0,
  "Broken by linking": (q) => q.linking < 0,
  "Members disagree": (q) => new Set(q.votes).size > 1,
};
let matches = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function article(title, text) {
  const link = element("a", "", text);
  link.href = "https://en.wikipedia.org/wiki/" + encodeURIComponent(title.replaceAll(" ", "_"));
  return Object.assign(link, { title, target: "_blank", rel: "noreferrer" });
}

function marked(q, option, text) {
  const characters = [...text]; // offsets count code points, as Python does
  const links = q.links.filter((link) => link.option === option).sort((a, b) => a.start - b.start);
  const parts = [];
  let end = 0;
  for (const link of links) {
    if (link.start < end) continue;
    const mention = characters.slice(link.start, link.end).join("");
    parts.push(characters.slice(end, link.start).join(""), element("mark", "", article(link.title, mention)));
    end = link.end;
  }
  return [...parts, characters.slice(end).join("")];
}

function choice(q, label, index) {
  const text = element("span", "", ...marked(q, label, q.options[index]));
  if (q.prediction.split(";").includes(label)) text.append(element("span", "tag", "chosen"));
  if (q.answer === label) text.append(element("span", "tag good", "key"));
  const fill = element("span", "fill");
  fill.style.width = `${100 * q.probabilities[index]}%`;
  const figure = element("span", "number", `${Math.round(100 * q.probabilities[index])}%`);
  return element("div", "choice", element("b", "", label), text, element("span", "track", fill), figure);
}

function piece(numbers) {
  const [kind, source, read, cut] = numbers.map((number) => data.texts[number]);
  const from = element("span", "source", kind === "abstract" ? article(source, source) : source);
  return element("p", `piece ${kind}`, from, read, cut && element("del", "", cut));
}

function evidence(q, view) {
  const documents = view.documents[q.index].map(([pieces, hidden], index) => {
    const title = view.shared ? "For all options" : `${q.labels[index]}. ${q.options[index]}`;
    const note = hidden ? `${hidden} more cut` : pieces.length ? "" : "No evidence";
    return element("div", "", element("h5", "", title), ...pieces.map(piece), note && element("p", "note", note));
  });
  const heading = element("h4", "", `What ${view.reader} read `, element("span", "", "(struck text was cut)"));
  return [heading, element("div", "documents", ...documents)];
}

function opened(q) {
  const verdict = (vote) => (q.answer ? (vote === q.answer ? "tag good" : "tag bad") : "tag");
  const votes = q.votes.map((vote, index) => element("span", verdict(vote), `${data.members[index]}: ${vote}`));
  return element(
    "div",
    "case",
    element("p", "asked", ...marked(q, null, q.question)),
    ...q.labels.map((label, index) => choice(q, label, index)),
    element("p", "note votes", `${q.id} · Votes`, ...votes.flatMap((vote) => [" ", vote])),
    ...data.views.flatMap((view) => evidence(q, view)),
  );
}

function row(q) {
  const [style, word] =
    q.credit === null ? ["", q.prediction] : q.credit === 1 ? ["good", "right"] : ["bad", q.credit ? "tied" : "wrong"];
  const effect = q.linking ? element("span", "tag", `${q.linking > 0 ? "fixed" : "broken"} by linking`) : "";
  const parts = [element("span", `tag ${style}`, word), element("span", "text", q.question), effect];
  const details = element("details", "", element("summary", "", ...parts, element("span", "id", q.id)));
  details.addEventListener("toggle", () => details.append(opened(q)), { once: true });
  return details;
}

function extend(size) {
  const rows = matches.slice(list.children.length, list.children.length + size).map(row);
  list.append(...rows);
  more.hidden = list.children.length === matches.length;
  count.textContent = `${matches.length.toLocaleString("en")} of ${data.questions.length.toLocaleString("en")} questions`;
  return rows;
}

function update() {
  const words = search.value.toLowerCase().split(/\s+/);
  const passes = FILTERS[filters.querySelector(":checked").value];
  matches = data.questions.filter((q) => passes(q) && words.every((word) => q.words.includes(word)));
  list.replaceChildren();
  extend(FIRST_PAGE);
}

data.questions.forEach((q, index) => {
  q.index = index;
  q.words = [q.id, q.question, ...q.options, ...q.links.map((link) => link.title)].join(" ").toLowerCase();
});
for (const [name, passes] of Object.entries(FILTERS)) {
  const disabled = name.includes("linking") && !data.comparesLinking;
  const settings = { type: "radio", name: "filter", value: name, checked: name === "All", disabled };
  const total = disabled ? "" : ` ${data.questions.filter(passes).length.toLocaleString("en")}`;
  const label = element("label", "", Object.assign(element("input"), settings), name + total);
  if (name.includes("linking")) label.title = "Compares the readers that link with those that do not. It needs both.";
  filters.append(label);
}
search.addEventListener("input", update);
filters.addEventListener("change", update);
more.addEventListener("click", () => extend(NEXT_PAGE)[0].firstChild.focus());
document.getElementById("map")?.addEventListener("click", ({ target }) => {
  if (!target.dataset.title) return;
  search.value = target.dataset.title;
  filters.querySelector("input").checked = true;
  update();
  search.focus();
});
update();

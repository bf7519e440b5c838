// How one question is shown. Texts reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
let sought = []; // a pattern for each word of the search

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// As it would be typed: in lower case, without accents, and with straight quotes.
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"').replaceAll("ς", "σ");
}

function patternOf(word) {
  const start = /^[\p{L}\p{N}]/u.test(word) ? "(?<![\\p{L}\\p{N}])" : "";
  return new RegExp(start + word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "gu");
}

// The text in parts, with the search's hits marked.
function withHits(text) {
  if (!sought.length) return [text];
  const characters = [...text];
  const plain = characters.map(folded);
  const origins = plain.flatMap((part, index) => Array(part.length).fill(index));
  const isHit = characters.map(() => false);
  for (const hit of sought.flatMap((pattern) => [...plain.join("").matchAll(pattern)])) {
    isHit.fill(true, origins[hit.index], origins[hit.index + hit[0].length - 1] + 1);
  }
  const parts = [];
  let start = 0;
  for (let end = 1; end <= characters.length; end++) {
    if (isHit[end] === isHit[start]) continue;
    const part = characters.slice(start, end).join("");
    parts.push(isHit[start] ? element("mark", "hit", part) : part);
    start = end;
  }
  return parts;
}

function article(title, text) {
  const link = element("a", "", ...withHits(text));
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
    parts.push(...withHits(characters.slice(end, link.start).join("")), element("mark", "", article(link.title, mention)));
    end = link.end;
  }
  return [...parts, ...withHits(characters.slice(end).join(""))];
}

function choice(q, label, index) {
  const text = element("span", "", ...marked(q, label, q.options[index]));
  if (q.prediction.split(";").includes(label)) text.append(element("span", "tag", "chosen"));
  if (q.answer?.split(";").includes(label)) text.append(element("span", "tag good", "key"));
  if (!q.probabilities) return element("div", "choice", element("b", "", label), text);
  const fill = element("span", "fill");
  fill.style.width = `${100 * q.probabilities[index]}%`;
  const figure = element("span", "number", `${Math.round(100 * q.probabilities[index])}%`);
  return element("div", "choice", element("b", "", label), text, element("span", "track", fill), figure);
}

function snippet(numbers) {
  const [kind, source, read, cut] = numbers.map((number) => data.texts[number]);
  const from = element("span", "source", kind === "abstract" ? article(source, source) : source);
  return element("p", `snippet ${kind}`, from, read, cut && element("del", "", cut));
}

function evidence(q, view) {
  const documents = view.documents[q.index].map(([snippets, hidden], index) => {
    const title = view.shared ? "For all options" : `${q.labels[index]}. ${q.options[index]}`;
    const note = hidden ? `${hidden} more cut` : snippets.length ? "" : "No evidence";
    return element("div", "", element("h5", "", title), ...snippets.map(snippet), note && element("p", "note", note));
  });
  const heading = element("h4", "", `What ${view.reader} read `, element("span", "", "(struck text was cut)"));
  return [heading, element("div", "documents", ...documents)];
}

// A member that gave no probabilities gets a mark under its choice.
function voteCells(q, vote) {
  if (vote.unanswered) return [Object.assign(element("td", "reason", vote.unanswered), { colSpan: q.labels.length })];
  if (q.isShort) return [element("td", "", vote.choice)];
  return q.labels.map((label, index) => {
    const isFirst = vote.choice.split(";").includes(label);
    const text = vote.percents ? `${vote.percents[index]}%` : isFirst ? "✓" : "";
    return element("td", isFirst ? "number first" : "number", text);
  });
}

function votes(q) {
  const heads = ["Weight", ...(q.isShort ? ["Answer"] : q.labels)].map((text) => element("th", "number", text));
  const rows = data.members.map((member, number) => {
    const weight = element("td", "number", data.weights[number].toFixed(2));
    return element("tr", "", element("th", "", member), weight, ...voteCells(q, q.votes[number]));
  });
  const head = element("thead", "", element("tr", "", element("th", "", "Member"), ...heads));
  const isNobodysFirst = !q.votes.some((vote) => vote.choice.split(";").includes(q.prediction.split(";")[0]));
  const surprise = isNobodysFirst ? ` No member puts ${q.prediction} first, but it has the best sum.` : "";
  const table = element("div", "scroll votes", element("table", "", head, element("tbody", "", ...rows)));
  return [
    element("h4", "", "Each member's vote"),
    Object.assign(table, { tabIndex: 0, role: "region", ariaLabel: "Each member's vote" }),
    element("p", "note combination", `${data.combination} It does not count votes.${surprise}`),
  ];
}

function longText(className, title, text) {
  const box = Object.assign(element("p", `long ${className}`, text), { tabIndex: 0, role: "region", ariaLabel: title });
  return text ? [element("h4", "", title), box] : [];
}

function quoted([place, quote]) {
  return element("span", "cited", element("span", "source", place), quote);
}

function cited(q) {
  if (q.cited.length) return [element("h4", "", q.covered ? "The answer rests on" : "The answer is contradicted by"), ...q.cited.map(quoted)];
  return q.covered === false && data.views.length ? [element("p", "note", "Not covered: what was read does not state this.")] : [];
}

function shortAnswer(q) {
  const line = (text, tag, style) => (text ? [element("p", "written", text, element("span", `tag ${style}`, tag))] : []);
  return [...line(q.prediction, "written", ""), ...line(q.answer, "key", "good")];
}

function chain(q) {
  const links = q.chain.map((link) => element("li", "", link));
  return links.length ? [element("h4", "", "Links that were followed"), element("ol", "chain", ...links)] : [];
}

function opened(q) {
  const address = element("a", "address", "its address");
  address.href = `#questions?${new URLSearchParams({ open: q.id })}`;
  return element(
    "div",
    "case",
    ...longText("passage", "Passage", data.texts[q.passage]),
    element("p", "asked", ...marked(q, null, q.question)),
    ...(q.isShort ? shortAnswer(q) : q.labels.map((label, index) => choice(q, label, index))),
    q.closedBook === null ? "" : element("p", "note closed-book", `Closed-book answer: ${q.closedBook || "none"}`),
    q.unanswered ? element("p", "note", `No answer: ${q.unanswered}.`) : "",
    ...cited(q),
    ...chain(q),
    element("p", "note", [q.id, q.group, ""].filter((part) => part !== null).join(" · "), address),
    ...(data.members.length > 1 ? votes(q) : []),
    ...q.votes.flatMap((vote, number) => longText("reply", `What ${data.members[number]} replied`, vote.reply ?? "")),
    ...data.views.flatMap((view) => evidence(q, view)),
  );
}

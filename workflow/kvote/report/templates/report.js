"use strict";
// Draws the maps and the table of samples. Users' text only ever enters the page as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const everyone = data.ids.map((_, i) => i);
const clustered = everyone.filter((i) => !data.outlier[i]);
const MOST_ROWS = 300;
const state = { k: data.k, sortBy: null, descending: false };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) node.append(child);
  return node;
}
const html = (tag, attributes, children = []) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const coloursOf = (cluster) => data.colours[(cluster - 1) % data.colours.length];
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

function scale(values, from, to) {
  const known = clustered.map((i) => values[i]).sort((a, b) => a - b);
  const low = known[0], span = known[known.length - 1] - low;
  return (i) => from + (to - from) * (span ? (values[i] - low) / span : 0.5);
}

function drawMap(id, k) {
  const labels = data.clusters[k], x = scale(data.x, 42, 422), y = scale(data.y, 292, 22);
  const r = Math.max(1.3, Math.min(6, 42 / Math.sqrt(clustered.length)));
  const points = clustered.map((i) =>
    svg("circle", { cx: x(i), cy: y(i), r, fill: coloursOf(labels[i])[0], stroke: "#fff", "stroke-width": r / 8 },
      [svg("title", {}, [`${data.ids[i]}: cluster ${labels[i]}`])]));
  const centres = [...new Set(clustered.map((i) => labels[i]))].map((cluster) => {
    const members = clustered.filter((i) => labels[i] === cluster);
    return { cluster, x: median(members.map(x)), y: median(members.map(y)) - r - 1 };
  });
  const names = centres // those that would overlap are left out
    .filter((a) => centres.every((b) => a === b || Math.hypot(a.x - b.x, a.y - b.y) > 14))
    .map(({ cluster, x, y }) => svg("text", { class: "name", x, y }, [cluster]));
  document.getElementById(id).replaceChildren(
    svg("svg", { viewBox: "0 0 440 332", role: "img", "aria-label": `The samples, coloured by cluster at k = ${k}` }, [
      svg("rect", { x: 24, y: 1, width: 415, height: 307, rx: 8, fill: "none", stroke: "#dfe3e8" }),
      svg("text", { x: 232, y: 326 }, [data.axes[0]]),
      svg("text", { transform: "translate(14 155) rotate(-90)" }, [data.axes[1]]),
      ...points,
      ...(k > 1 ? names : []),
    ]));
}

function chip(cluster, i) {
  if (data.outlier[i]) return `outlier, nearest ${cluster}`;
  const [background, ink] = coloursOf(cluster);
  return html("span", { class: "chip", style: `background:${background};color:${ink}` }, [cluster]);
}

function columns() {
  const fixed = (value) => value.toFixed(2);
  const sure = state.k === data.k && data.k > 1 && data.confidence.some((value) => value !== null);
  return [
    { name: "Sample", values: data.ids },
    { name: `Cluster at k = ${state.k}`, values: data.clusters[state.k], show: chip },
    { name: "Confidence", values: sure && data.confidence, show: fixed },
    { name: "Silhouette", values: data.silhouettes[state.k], show: fixed },
    ...data.sheet.map(([name, values]) => ({ name, values })),
  ].map((column, place) => ({ ...column, place })).filter((column) => column.values);
}

const searchable = everyone.map((i) =>
  [data.ids[i], data.outlier[i] ? "outlier" : "", ...data.sheet.map(([, values]) => values[i] ?? "")]
    .join("\n").toLowerCase());
const alphabet = new Intl.Collator("en", { numeric: true });
const compare = (a, b) => (a === null) - (b === null) || (isNaN(a - b) ? alphabet.compare(a, b) : a - b);

function heading({ name, place }) {
  const button = html("button", { type: "button" }, [name]);
  button.addEventListener("click", () => {
    state.descending = state.sortBy === place && !state.descending;
    state.sortBy = place;
    drawTable();
  });
  const order = state.descending ? "descending" : "ascending";
  return html("th", { "aria-sort": state.sortBy === place ? order : "none" }, [button]);
}

function drawTable() {
  const shown = columns(), query = document.getElementById("search").value.trim().toLowerCase();
  const found = everyone.filter((i) => searchable[i].includes(query));
  const key = shown.find((column) => column.place === state.sortBy);
  if (key) found.sort((a, b) => compare(key.values[a], key.values[b]) * (state.descending ? -1 : 1));
  const cell = ({ values, show = String }, i) =>
    values[i] === null ? html("td", {}) : html("td", { title: values[i] }, [show(values[i], i)]);
  const table = document.getElementById("sample-table");
  table.tHead.replaceChildren(html("tr", {}, shown.map(heading)));
  table.tBodies[0].replaceChildren(
    ...found.slice(0, MOST_ROWS).map((i) => html("tr", {}, shown.map((column) => cell(column, i)))));
  document.getElementById("matches").textContent =
    `${found.length.toLocaleString("en")} of ${everyone.length.toLocaleString("en")} samples` +
    (found.length > MOST_ROWS ? `; the first ${MOST_ROWS} are listed` : "");
}

function showView(k) {
  for (const button of buttons) button.setAttribute("aria-pressed", Number(button.dataset.k) === k);
  for (const view of document.querySelectorAll(".view")) view.hidden = Number(view.dataset.k) !== k;
  drawMap("explore-map", k);
  state.k = k;
}

const buttons = [...document.querySelectorAll(".switch button")];
for (const button of buttons) {
  button.addEventListener("click", () => {
    showView(Number(button.dataset.k));
    drawTable();
  });
}
document.getElementById("search").addEventListener("input", drawTable);
drawMap("answer-map", data.k);
if (buttons.length) {
  const offered = buttons.map((button) => Number(button.dataset.k));
  showView([data.k, data.best, ...offered].find((k) => offered.includes(k)));
}
state.k = data.k; // until the switch is used, the table lists the answer, even if that is one group
drawTable();

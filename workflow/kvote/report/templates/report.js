// The switch, the map, the searches and the buttons. Users' text only enters the page as text nodes.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
function unpack(id) {
  const bytes = Uint8Array.from(atob(one(id).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
const [{ dataset, sheets, samples, views }, genes] = await Promise.all(["#data", "#genes"].map(unpack));
const FIRST = one("main").dataset.first;
const MOST_ROWS = 300, MORE_ROWS = 2000, MOST_PRINTED = 3000, MOST_GENES = 20;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) node.append(child);
  return node;
}
const html = (tag, attributes, children = []) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const count = (number) => number.toLocaleString("en");
const fixed = (value) => (value.toFixed ? value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−") : value);
const probability = (value) =>
  value < 1e-16 ? "< 1e-16" : value < 1e-4 ? value.toExponential(1) : String(Number(value.toPrecision(2)));

// The address holds the state, as in #markers?k=2&gene=CD19, so that Back and bookmarks keep it.

const state = {};

function parse(hash) {
  const [at, query] = hash.slice(1).split("?");
  return { at, ...Object.fromEntries(new URLSearchParams(query)) };
}

function go(changes, remember) {
  const moved = changes.k && changes.k !== state.k ? { cluster: "" } : {}; // each level numbers its own clusters
  const { at, ...rest } = { ...state, ...moved, ...changes };
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value));
  history[remember ? "pushState" : "replaceState"](null, "", `${location.href.split("#")[0]}#${at}?${query}`);
  draw();
}

function draw() {
  const before = { ...state };
  Object.assign(state, { k: FIRST, sample: "", gene: "", cluster: "" }, parse(location.hash));
  if (!Object.hasOwn(views, state.k)) state.k = FIRST;
  if (state.k !== before.k) drawLevel();
  for (const [key, list] of Object.entries(lists)) {
    if (one(`#${key}`).value !== state[key]) one(`#${key}`).value = state[key];
    if (["k", "cluster", key].some((part) => state[part] !== before[part])) list.draw();
  }
  one("#cluster").value = state.cluster;
}

function drawLevel() {
  const { k } = state, { labels, clusters } = views[k];
  for (const part of all("[data-for]")) part.toggleAttribute("hidden", !part.dataset.for.split(" ").includes(k));
  for (const button of all(".switch button")) button.setAttribute("aria-pressed", button.dataset.k === k);
  for (const link of all("[data-level]")) link.setAttribute("aria-current", link.dataset.level === k);
  for (const menu of all("#other-k")) menu.value = one(".switch [aria-pressed=true]") ? "" : k;
  const calls = [...new Set(labels)].sort(compare);
  one("#cluster").replaceChildren(html("option", { value: "" }, ["Every cluster"]),
    ...calls.map((call) => html("option", { value: call }, [clusters[call] ? `Cluster ${call} ${clusters[call][0]}` : call])));
  for (const [i, point] of points) point.setAttribute("fill", clusters[labels[i]][1]);
}

// The section being read stays where it is, though those above it change their heights.
function switchTo(k) {
  const section = all("section").find((it) => it.getBoundingClientRect().bottom > 120);
  const { top } = section.getBoundingClientRect();
  go({ k }, true);
  if (section.hidden) one("#groups").scrollIntoView();
  else scrollBy(0, section.getBoundingClientRect().top - Math.max(top, 200 - section.offsetHeight));
}

function stepLevel(step) {
  const ks = all(".switch button").map((button) => button.dataset.k);
  switchTo(ks.at((ks.indexOf(state.k) + step) % ks.length));
}

function visit() {
  const target = document.getElementById(state.at);
  if (!target) return;
  if (target.matches("details")) target.open = true;
  target.scrollIntoView();
  (one(":scope > summary", target) ?? fill(target, { tabindex: -1 }, [])).focus({ preventScroll: true });
}

// The map and the two lists

const radius = Math.max(1.1, Math.min(5.5, 42 / Math.sqrt(samples.x.length)));
const points = samples.x.flatMap((x, i) => x === null ? [] : [[i,
  svg("circle", { cx: 414 * x, cy: 288 * (1 - samples.y[i]), r: radius, "stroke-width": radius / 8 }, [svg("title", {}, [samples.ids[i]])])]]);
fill(one("#points"), {}, points.map(([, point]) => point));

function chip(cluster) {
  const { clusters, suffix } = views[state.k];
  if (!clusters[cluster]) return cluster;
  const [name, background, ink] = clusters[cluster];
  const parts = [html("span", { class: "chip", style: `background:${background};color:${ink}` }, [cluster]), name && ` ${name}`];
  // The tree offers the same links to the keyboard, without hundreds of stops.
  return suffix === null ? html("span", {}, parts) : html("a", { class: "quiet", tabindex: -1, href: `#cluster-${state.k}-${cluster}` }, parts);
}

const alphabet = new Intl.Collator("en", { numeric: true });
const compare = (a, b) => (isNaN(a - b) ? alphabet.compare(a, b) : a - b);

// A table that can be searched, sorted and saved. `describe` gives its columns and its matching rows.
function listing(box, noun, describe) {
  let sortBy = null, sign = 1, shown;
  const table = one("table", box);

  function heading({ name, number }, place) {
    const button = html("button", { type: "button" }, [name]);
    button.addEventListener("click", () => {
      [sortBy, sign] = [place, sortBy === place ? -sign : 1];
      draw();
      one("button", table.tHead.rows[0].cells[place]).focus();
    });
    const order = sortBy !== place ? "none" : sign > 0 ? "ascending" : "descending";
    // Browsers leave a button blank where they repeat a heading on paper.
    return html("th", { "aria-sort": order, class: number ? "number" : "" }, [button, html("span", { class: "printed" }, [name])]);
  }

  function draw(most = MOST_ROWS) {
    const { columns, rows, status } = (shown = describe());
    const key = columns[sortBy]?.values;
    if (key) rows.sort((a, b) => (key[a] == null) - (key[b] == null) || sign * compare(key[a], key[b]));
    const cell = ({ values, show = String, number, prose }, i) =>
      html("td", { class: number ? "number" : prose ? "prose" : "" }, values[i] == null ? [] : [show(values[i])]);
    table.replaceChildren(
      html("thead", {}, [html("tr", {}, columns.map(heading))]),
      html("tbody", {}, rows.slice(0, most).map((i) => html("tr", {}, columns.map((column) => cell(column, i))))));
    table.parentNode.hidden = one(".tools", box).hidden = !rows.length;
    one("[data-more]", box).hidden = rows.length <= most;
    one("[role=status]", box).textContent = status + (rows.length > most ? ` The first ${count(most)} are listed.` : "");
  }

  one("[data-more]", box).addEventListener("click", () => (draw(table.rows.length - 1 + MORE_ROWS), table.parentNode.focus()));
  one("[data-save]", box).addEventListener("click", () => saveWorkbook(`${dataset} ${noun} k${state.k}`,
    { [noun]: shown.columns.map(({ name, values, numeric }) =>
      [name, shown.rows.map((i) => (numeric && values[i] != null ? Number(values[i]) : values[i]))]) }));
  return { draw };
}

function matching(columns, text) {
  const query = text.trim().toLowerCase();
  return [...columns[0].keys()].filter((i) => columns.some((values) => values[i]?.toLowerCase().includes(query)));
}

function describeSamples() {
  const { labels, clusters, confidence, silhouettes, misclassified } = views[state.k], { ids, sheet } = samples;
  const status = [...samples.status];
  for (const i of misclassified) status[i] += ", ✕ misclassified";
  const names = labels.map((label) => clusters[label]?.[0] ?? label);
  const rows = matching([ids, status, names, ...sheet.map(([, values]) => values)], state.sample)
    .filter((i) => !state.cluster || String(labels[i]) === state.cluster);
  const columns = [
    { name: "Sample", values: ids },
    { name: `Cluster (k = ${state.k})`, values: labels, show: chip },
    { name: "Status", values: status.some(Boolean) && status },
    { name: "Confidence", values: confidence, show: fixed, number: true },
    { name: "Silhouette", values: silhouettes, show: fixed, number: true },
    ...sheet.map(([name, values, numeric]) => ({ name, values, numeric })),
  ].filter((column) => column.values);
  const filters = [state.sample.trim() && `“${state.sample}”`, state.cluster && `cluster ${state.cluster}`].filter(Boolean);
  const filtered = `Filtered by ${filters.join(" and ")}: ${count(rows.length)} of `;
  return { columns, rows, status: `${filters.length ? filtered : ""}${count(ids.length)} samples.` };
}

{% include "genes.js" %}

const lists = { sample: listing(one("#sample-list"), "samples", describeSamples) };
if (one("#gene-list")) lists.gene = listing(one("#gene-list"), "genes", describeGenes);

// What the reader does

const imageOf = (part) => one("img", part.closest("figure"));
const clicks = {
  ".switch button": (button) => switchTo(button.dataset.k),
  "a[href^='#']": (link, event) => {
    event.preventDefault();
    one("#menu").setAttribute("aria-expanded", false);
    go(parse(link.hash), true);
    if (!link.matches(".level")) visit();
  },
  "#menu": (menu) => menu.setAttribute("aria-expanded", menu.getAttribute("aria-expanded") !== "true"),
  "[data-enlarge]": (part) => {
    const { src, alt } = imageOf(part);
    one("#enlarged .scroll").replaceChildren(html("img", { src, alt }));
    one("#enlarged").showModal();
    history.pushState("enlarged", ""); // so that Back closes it
  },
  "[data-next-level]": () => stepLevel(1),
  "[data-png]": (button) => save(button.dataset.png, imageOf(button).src),
  "[data-sheet]": ({ dataset: { sheet } }) => saveWorkbook(`${dataset} ${sheet || "tables"}`, sheet ? { [sheet]: sheets[sheet] } : sheets),
  "[data-shown]": (button) => saveWorkbook(`${dataset} ${button.dataset.shown}`, { table: shownTable(one("table", button.closest(".table"))) }),
  "#copy": () => {
    getSelection().selectAllChildren(one("#paragraph")); // unlike navigator.clipboard, this works over plain HTTP
    one("#copied").textContent = document.execCommand("copy") ? "Copied." : "Selected: now copy it.";
  },
};
document.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(clicks)) {
    const target = event.target.closest(selector);
    if (target) act(target, event);
  }
});
document.addEventListener("copy", (event) => {
  if (getSelection().anchorNode !== one("#paragraph")) return;
  event.clipboardData.setData("text/plain", one("#paragraph").textContent); // without the page's colours
  event.preventDefault();
});
one("#other-k")?.addEventListener("change", (event) => switchTo(event.target.value || FIRST));
for (const key of Object.keys(lists)) one(`#${key}`).addEventListener("input", (event) => go({ [key]: event.target.value }));
one("#cluster").addEventListener("change", (event) => go({ cluster: event.target.value }, true));
one("#enlarged").addEventListener("close", () => history.state === "enlarged" && history.back());
addEventListener("popstate", () => (one("#enlarged").close(), draw()));
addEventListener("keydown", ({ key, target, metaKey }) => {
  const step = { "[": -1, "]": 1 }[key];
  if (step && !metaKey && !target.closest("input, dialog")) stepLevel(step);
});
// A report that was sent alone has no index to lead to.
one("#up").hidden = !/\/datasets\/[^/]+\/[^/]+\/report\.html$/.test(location.pathname);

let folded = [];
addEventListener("beforeprint", () => {
  folded = all("details:not([open])");
  for (const details of folded) details.open = true;
  for (const list of Object.values(lists)) list.draw(MOST_PRINTED);
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
  for (const list of Object.values(lists)) list.draw();
});

draw();
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") visit();

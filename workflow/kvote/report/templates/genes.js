// "Find a gene". report/gene_search.py writes `genes`: the names of all, and the values of as many as fit.

// The genes with exactly this symbol or id. A probe may have several symbols, and an id a version.
function exactGenes(query) {
  const spellings = (name) => [name, ...name.split(/\s*\/\/+\s*|\|/), name.replace(/^((?:ens|[nx][mr]_)\w+)\.\d+$/, "$1")];
  return matching([genes.ids, genes.symbols], query)
    .filter((i) => [genes.ids[i], genes.symbols[i]].some((name) => spellings(name.toLowerCase()).includes(query)));
}

// For each cluster and gene of a sheet of markers, its row.
function markerRows(name) {
  const table = Object.fromEntries(sheets[name + views[state.k].suffix] ?? []);
  return new Map((table.gene ?? []).map((gene, i) => [`${table.cluster[i]} ${gene}`,
    { direction: table.direction[i], rank: table.rank[i], description: table.description[i] }]));
}

function whyAbsent(query) {
  const { ids, tested, dropped, unnamed, lead } = genes;
  if (ids.length < tested) return `“${query}” is not among the ${count(ids.length)} best markers that this page holds, of ${count(tested)} genes.`;
  if (unnamed === tested) return `No gene has the id “${query}”. These genes have no symbols: the setting “annotation” can give them.`;
  const doubts = [
    unnamed && `one of the ${count(unnamed)} that have an id but no symbol`,
    dropped && `one of the ${count(dropped)} that were dropped or merged as the input was prepared`,
  ].filter(Boolean);
  return `“${query}” was not measured${lead ? ` in ${lead}, the only layer that is searched` : ""}${doubts.length ? `, unless it is ${doubts.join(", or ")}` : ""}.`;
}

function geneFinding(query, entries) {
  const where = (sign) => [...new Set(entries.filter(({ raised }) => raised === sign).map(({ cluster }) => cluster))];
  const ways = [["higher", where(1)], ["lower", where(-1)]].filter(([, clusters]) => clusters.length)
    .map(([way, clusters]) => `${way} in cluster${clusters.length > 1 ? "s" : ""} ${clusters.join(", ")}`);
  if (ways.length) return `“${query}” is ${ways.join(", and ")}.`;
  if (entries.length) return `“${query}” was measured, but is not a marker of any of these ${state.k} groups.`;
  const file = state.k === FIRST ? "genes.tsv" : `levels/k${state.k}/genes.tsv`;
  return `“${query}” was measured, but is not among the best markers, whose values this page holds. They are all in ${file}.`;
}

function describeGenes() {
  const query = state.gene.trim(), level = genes.levels[state.k];
  if (!query || !level) return { columns: [], rows: [], status: "" };
  const exact = exactGenes(query.toLowerCase()), similar = exact.length ? [] : matching([genes.ids, genes.symbols], query);
  const [markers, siblings] = ["markers", "sibling_markers"].map(markerRows);
  const entries = [...exact, ...similar.slice(0, MOST_GENES)].filter((i) => i < level.fdr[0].length).flatMap((i) =>
    level.fdr.map((codes, row) => {
      const key = `${row + 1} ${genes.ids[i]}`, [marker, sibling] = [markers.get(key), siblings.get(key)], raised = level.raised[row][i];
      return {
        symbol: genes.symbols[i], id: genes.ids[i], cluster: row + 1, raised, rank: marker?.rank, description: marker?.description,
        direction: ["lower", "not a marker", "higher"][raised + 1], sibling: sibling && `${sibling.direction}, rank ${sibling.rank}`,
        difference: level.hundredths[row][i] / 100, fdr: Number(`${codes[i] % 100}e-${Math.floor(codes[i] / 100)}`),
      };
    }));
  const columns = [
    { name: "Gene", key: "symbol" },
    { name: "Id", key: "id" },
    { name: `Cluster (k = ${state.k})`, key: "cluster", show: chip },
    { name: "Against the rest", key: "direction" },
    { name: "Rank", key: "rank", number: true },
    { name: one("#gene-list table").dataset.difference, key: "difference", show: fixed, number: true },
    { name: "FDR", key: "fdr", show: probability, number: true },
    { name: "Against siblings", key: "sibling" },
    { name: "Description", key: "description", prose: true },
  ].map((column) => ({ ...column, values: entries.map((entry) => entry[column.key]) }))
    .filter(({ values }) => values.some((value) => value || value === 0));
  const others = entries.length ? " Listed are other genes whose names contain it." : "";
  return { columns, rows: [...entries.keys()], status: exact.length ? geneFinding(query, entries) : whyAbsent(query) + others };
}

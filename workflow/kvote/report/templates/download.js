// Saves tables as Excel workbooks, since in a CSV file Excel would turn "1-Mar" into a date and
// "=A1" into a formula. A table is a list of [heading, values].

const XMLNS = "http://schemas.openxmlformats.org";
const RELATIONS = `${XMLNS}/officeDocument/2006/relationships`;
const MIME = "application/vnd.openxmlformats-officedocument.spreadsheetml";

function save(name, address) {
  Object.assign(document.createElement("a"), { download: name, href: address }).click();
}

const xmlText = (text) => text
  .replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)
  .replace(/_(?=x[0-9a-f]{4}_)|[\0-\x08\x0b-\x1f]/gi, (sign) => `_x${sign.charCodeAt(0).toString(16).padStart(4, "0")}_`);
const letters = (column) => (column < 26 ? "" : letters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

function cellXml(value, place) {
  if (value === null || value === undefined || value === "") return "";
  if (typeof value === "string") return `<c r="${place}" t="inlineStr"><is><t xml:space="preserve">${xmlText(value)}</t></is></c>`;
  return `<c r="${place}" t="${typeof value === "boolean" ? "b" : "n"}"><v>${Number(value)}</v></c>`;
}

function sheetXml(table) {
  const rows = [table.map(([heading]) => heading), ...table[0][1].map((_, i) => table.map(([, values]) => values[i]))];
  const xml = rows.map((row, i) => `<row r="${i + 1}">${row.map((value, j) => cellXml(value, letters(j) + (i + 1))).join("")}</row>`);
  return `<worksheet xmlns="${XMLNS}/spreadsheetml/2006/main"><sheetFormatPr defaultColWidth="16" defaultRowHeight="15"/><sheetData>${xml.join("")}</sheetData></worksheet>`;
}

// A ZIP archive (PKWARE's APPNOTE, section 4.3). The browser's gzip gives each file's deflated
// bytes after a header of 10, and then their checksum and length.
async function zip(files) {
  const numbers = (...shorts) => new Uint16Array(shorts), long = (value) => new Uint32Array([value]);
  const entries = [], directory = [];
  for (const [name, text] of Object.entries(files)) {
    const packed = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
    const about = [numbers(20, 0, 8, 0, 33), packed.slice(-8, -4), long(packed.size - 18), packed.slice(-4), numbers(name.length, 0)];
    directory.push(long(0x02014b50), numbers(20), ...about, numbers(0, 0, 0, 0, 0), long(new Blob(entries).size), name);
    entries.push(long(0x04034b50), ...about, name, packed.slice(10, -8));
  }
  const count = Object.keys(files).length, parts = [new Blob(entries), new Blob(directory)];
  const end = [long(0x06054b50), numbers(0, 0, count, count), long(parts[1].size), long(parts[0].size), numbers(0)];
  return new Blob([...parts, ...end], { type: `${MIME}.sheet` });
}

async function saveWorkbook(file, tables) {
  const names = Object.keys(tables), each = (write) => names.map((name, i) => write(i + 1, name)).join("");
  const relations = (list) => `<Relationships xmlns="${XMLNS}/package/2006/relationships">${list}</Relationships>`;
  const files = {
    "[Content_Types].xml": `<Types xmlns="${XMLNS}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Override PartName="/xl/workbook.xml" ContentType="${MIME}.sheet.main+xml"/>
      ${each((i) => `<Override PartName="/xl/worksheets/sheet${i}.xml" ContentType="${MIME}.worksheet+xml"/>`)}</Types>`,
    "_rels/.rels": relations(`<Relationship Id="rId1" Type="${RELATIONS}/officeDocument" Target="xl/workbook.xml"/>`),
    "xl/workbook.xml": `<workbook xmlns="${XMLNS}/spreadsheetml/2006/main" xmlns:r="${RELATIONS}"><sheets>
      ${each((i, name) => `<sheet name="${name}" sheetId="${i}" r:id="rId${i}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations(each((i) => `<Relationship Id="rId${i}" Type="${RELATIONS}/worksheet" Target="worksheets/sheet${i}.xml"/>`)),
  };
  names.forEach((name, i) => (files[`xl/worksheets/sheet${i + 1}.xml`] = sheetXml(tables[name])));
  save(`${file.replace(/[^\p{L}\p{N}]+/gu, "_")}.xlsx`, URL.createObjectURL(await zip(files)));
}

// A table as the page shows it. Only the cells that the page marks as numbers become numbers.
function shownTable(table) {
  const text = (cell) => cell.textContent.replace(/\s+/g, " ").trim();
  const value = (cell) => {
    if (!cell.matches(".number, :has(.chip)") || !text(cell)) return text(cell);
    const number = Number(text(cell).replace("−", "-").replaceAll(",", "").replace(/%$/, "e-2"));
    return text(cell) === "–" ? null : isNaN(number) ? text(cell) : number;
  };
  const [head, ...rows] = table.rows;
  return [...head.cells].map((cell, j) => [text(cell), rows.map((row) => value(row.cells[j]))]);
}

"""Build the table of human genes, and the bundled datasets' annotations, from org.Hs.eg.db.

apt-get download r-bioc-org.hs.eg.db
dpkg -x r-bioc-org.hs.eg.db_*.deb /tmp/org
python data/build_gene_tables.py /tmp/org/usr/lib/R/site-library/org.Hs.eg.db
"""

import gzip
import lzma
import re
import sqlite3
import sys
from collections import defaultdict
from pathlib import Path

DATA = Path(__file__).resolve().parent
TABLE = DATA.parent / "workflow/kvote/genes/human.tsv.xz"
ANNOTATED = ("breast", "cns", "leukaemia")  # the others' ids hold no accession
# At the start of a probe's id, as in `M27891_at` or `AA555029_RC`.
ACCESSION = re.compile(r"(NM_\d+|[A-Z]\d{5}|[A-Z]{2}\d{6})(?!\d)")

Genes = dict[int, tuple[str, str, str, str]]  # Entrez id, symbol, description and type, by key


def owners(database: sqlite3.Connection, genes: Genes, *queries: str) -> dict[str, int]:
    """The one gene of each accession, according to the first query that names just one.

    A named gene is preferred to an unnamed `LOC`, and then one that codes for a protein.
    """
    found: dict[str, int] = {}
    for query in queries:
        claims = defaultdict(set)
        for key, accession in database.execute(query):
            if key in genes:
                claims[accession.partition(".")[0]].add(key)
        for accession, keys in claims.items():
            keys = {key for key in keys if not genes[key][1].startswith("LOC")} or keys
            keys = {key for key in keys if genes[key][3] == "protein-coding"} or keys
            if len(keys) == 1:
                found.setdefault(accession, keys.pop())
    return found


def write_table(database: sqlite3.Connection, genes: Genes, version: str) -> None:
    chromosomes = defaultdict(list)
    for key, chromosome in database.execute("SELECT * FROM chromosomes ORDER BY chromosome"):
        if key in genes and genes[key][3] != "unknown":  # those are mapped traits, such as HEY
            chromosomes[key].append(chromosome)
    kinds = {
        "ensembl": [f"SELECT * FROM {name}" for name in ("ncbi2ensembl", "ensembl")],
        "transcripts": [f"SELECT * FROM {name}" for name in ("ensembl_trans", "ucsc")],
        "refseq": ["SELECT * FROM refseq WHERE accession GLOB 'N[MRP]_*'"],
    }
    accessions: dict[tuple[int, str], list[str]] = defaultdict(list)
    for kind, queries in kinds.items():
        for accession, key in sorted(owners(database, genes, *queries).items()):
            accessions[key, kind].append(accession)
    lines = [f"# org.Hs.eg.db {version}"]
    lines.append("\t".join(["symbol", "description", "chromosome", "entrez", *kinds]))
    # Y comes first, so that its genes can be read without unpacking the rest.
    for key in sorted(genes, key=lambda key: (chromosomes[key] != ["Y"], genes[key][1], key)):
        entrez, symbol, description, _ = genes[key]
        ids = (" ".join(accessions[key, kind]) for kind in kinds)
        lines.append("\t".join([symbol, description, ";".join(chromosomes[key]), entrez, *ids]))
    TABLE.write_bytes(lzma.compress("\n".join([*lines, ""]).encode()))


def write_annotations(database: sqlite3.Connection, genes: Genes) -> None:
    owner = owners(database, genes, "SELECT * FROM refseq", "SELECT * FROM accessions")
    for name in ANNOTATED:
        with gzip.open(DATA / name / "expression.tsv.gz", "rt") as matrix:
            probes = [line.partition("\t")[0] for line in matrix][1:]
        lines = ["probe\tsymbol\tdescription"]
        for probe in probes:
            if (accession := ACCESSION.match(probe)) and accession[1] in owner:
                lines.append("\t".join([probe, *genes[owner[accession[1]]][1:3]]))
        text = "\n".join([*lines, ""])
        (DATA / name / "annotation.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
        print(f"{name}: {len(lines) - 1:,} of {len(probes):,} probes have a symbol")


def main(package: Path) -> None:
    (version,) = re.findall(r"(?m)^Version: (\S+)", (package / "DESCRIPTION").read_text())
    database = sqlite3.connect(package / "extdata/org.Hs.eg.sqlite")
    rows = database.execute(
        "SELECT _id, gene_id, symbol, gene_name, gene_type FROM genes JOIN gene_info USING (_id) "
        "JOIN genetype USING (_id) WHERE gene_type != 'biological-region'"
    )
    genes = {row[0]: row[1:] for row in rows}
    write_table(database, genes, version)
    write_annotations(database, genes)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

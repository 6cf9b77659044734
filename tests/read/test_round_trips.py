"""Random matrices survive every format, and damage raises only InputError."""

import contextlib
import gzip

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from kvote import InputError, read_dataset
from kvote.read.formats.registry import FORMATS
from kvote.read.numbers import parse_decimals


def lines(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def body(frame, *between):
    return [(gene, *between, *column) for gene, column in frame.items()]


def as_tsv(frame):
    return lines(("gene", *frame.index), *body(frame))


def as_geo(frame):
    return lines(
        ("!Series_title", '"t"'),
        ("!Sample_geo_accession", *frame.index),
        ("!series_matrix_table_begin",),
        ("ID_REF", *frame.index),
        *body(frame),
        ("!series_matrix_table_end",),
    )


def as_gct(frame):
    header = ("Name", "Description", *frame.index)
    return lines(("#1.2",), frame.shape[::-1], header, *body(frame, "na"))


def as_gct13(frame):
    size, dose = (*frame.shape[::-1], 0, 1), ("dose", *range(len(frame)))
    return lines(("#1.3",), size, ("id", *frame.index), dose, *body(frame))


def as_res(frame):
    rows = [("d", gene, *(f"{value}\tP" for value in column)) for gene, column in frame.items()]
    header = ("Description", "Accession", "\t\t".join(frame.index))
    return lines(header, ("",), (frame.shape[1],), *rows)


def as_arff(frame):
    genes = "".join(f"@attribute '{gene}' numeric\n" for gene in frame)
    rows = frame.to_csv(header=False, na_rep="?")
    return f"@relation r\n@attribute id string\n{genes}@data\n{rows}"


def write_xlsx(frame, path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("gene", *frame.index), *body(frame)]):
            sheet.write_row(at, 0, [None if pd.isna(cell) else cell for cell in row])


def write_h5ad(frame, path):
    anndata = pytest.importorskip("anndata")
    from scipy.sparse import csr_matrix

    values = csr_matrix(frame.to_numpy()) if len(frame) % 2 else frame.to_numpy()
    obs, var = (pd.DataFrame(index=ids.astype(object)) for ids in frame.axes)
    anndata.AnnData(values, obs, var).write_h5ad(path)


def text(render):
    return lambda frame, path: path.write_text(render(frame), encoding="utf-8")


WRITERS = {
    "m.tsv": text(as_tsv),
    "m.tsv.gz": lambda frame, path: path.write_bytes(
        gzip.compress(as_tsv(frame).encode(), mtime=0)
    ),
    "rows.csv": text(lambda frame: frame.to_csv(index_label="samples")),
    "m_series_matrix.txt": text(as_geo),
    "m.gct": text(as_gct),
    "m13.gct": text(as_gct13),
    "m.res": text(as_res),
    "m.arff": text(as_arff),
    "m.xlsx": write_xlsx,
    "m.h5ad": write_h5ad,
}


def labelled(values):
    samples = [f"s-{n}" for n in range(values.shape[0])]
    return pd.DataFrame(values, samples, [f"0{n}_g" for n in range(values.shape[1])])


NUMBERS = st.floats(-1e9, 1e9).map(lambda value: float(f"{value:.12g}"))
FRAMES = arrays(
    float, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=NUMBERS | st.just(np.nan)
).map(labelled)
EXAMPLE = labelled(np.arange(12).reshape(3, 4) / 8)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


def examples(name):
    """Each read of an h5ad file starts a process, so that format gets fewer."""
    return settings(max_examples=6 if name.endswith("h5ad") else 50)


def test_every_matrix_format_has_a_writer(folder):
    found = set()
    for name, write in WRITERS.items():
        write(EXAMPLE, folder / name)
        found.add(read_dataset(folder / name).source["format"])
    found.add("maf")  # which lists mutations, and cannot hold a matrix of values
    assert found == {name for name, entry in FORMATS.items() if entry.read_matrix}


@pytest.mark.parametrize("name", WRITERS)
def test_round_trip(folder, name):
    @examples(name)
    @given(FRAMES)
    def check(frame):
        WRITERS[name](frame, folder / name)
        found = read_dataset(folder / name).expression
        np.testing.assert_array_equal(found, frame)
        assert list(map(list, found.axes)) == list(map(list, frame.axes))

    check()


@pytest.mark.parametrize("name", WRITERS)
def test_damage_raises_only_input_error(folder, name):
    path = folder / name
    WRITERS[name](EXAMPLE, path)
    content = path.read_bytes()
    patches = st.binary(max_size=3) | st.text('\t\n,;" #!@{}09', max_size=3).map(str.encode)

    @examples(name)
    @given(st.integers(0, len(content)), st.sampled_from([0, 1, 5, len(content)]), patches)
    def check(at, length, patch):
        path.write_bytes(content[:at] + patch + content[at + length :])
        with contextlib.suppress(InputError):
            read_dataset(path)
        with contextlib.suppress(InputError):
            read_dataset(path, samples=path, annotation=path)

    check()


def test_damage_that_hangs_hdf5_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("kvote.read.formats.h5ad._PROBE_CPU_SECONDS", 0.5)
    path = tmp_path / "m.h5ad"
    write_h5ad(EXAMPLE, path)
    content = path.read_bytes()
    at = content.index(b"GCOL") + 16  # the first entry of the heap of strings
    path.write_bytes(content[:at] + bytes(16) + content[at + 16 :])
    with pytest.raises(InputError, match="cannot be read as an h5ad file"):
        read_dataset(path)


def test_compressed_h5ad(tmp_path):
    write_h5ad(EXAMPLE, tmp_path / "m.h5ad")
    (tmp_path / "m.h5ad.gz").write_bytes(gzip.compress((tmp_path / "m.h5ad").read_bytes()))
    np.testing.assert_array_equal(read_dataset(tmp_path / "m.h5ad.gz").expression, EXAMPLE)


@settings(max_examples=200)
@given(st.lists(st.text("0123456789.-e ", max_size=26) | NUMBERS.map(repr), max_size=4))
def test_the_fast_parser_agrees_with_python(cells):
    cells = [*cells, *["0.1"] * 100]
    for exact in (True, False):
        values, left = parse_decimals("\n".join(cells).encode(), ".", exact)
        for at, cell in enumerate(cells):
            if at in left:
                assert left[at] == cell.encode()
            else:
                expected = float(cell or "nan")
                assert values[at] == pytest.approx(
                    expected, rel=0 if exact else 4e-16, abs=0, nan_ok=True
                )


def test_a_table_of_many_blocks(tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 1500)).round(4)
    values[values > 2] = np.nan
    labelled(values).T.to_csv(tmp_path / "m.csv", na_rep="NA")
    np.testing.assert_array_equal(read_dataset(tmp_path / "m.csv").expression, values)

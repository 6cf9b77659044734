"""Real public files read as their manifest says."""

import csv

import numpy as np
import pytest

from kvote import InputError, read_dataset
from kvote.read.join import id_columns
from kvote.read.load import read_sheet
from kvote.read.sheet import sample_frame

SHEETS = {"cls", "sample_sheet_csv", "cbioportal_clinical"}


def check_classes(samples, expected):
    if not expected:
        return
    name, _, listed = expected.partition(": ")
    counts = {label: int(n) for label, n in (each.rsplit("=", 1) for each in listed.split("; "))}
    column = samples["class" if name == "cls" else name]
    assert column.isna().sum() == counts.pop("NA", 0) + counts.pop("(blank)", 0)
    assert column.value_counts().to_dict() == counts


def sheet_frame(sheet):
    key = next(iter(id_columns(sheet, None)), None)
    ids = sheet.columns[key] if key else [str(n + 1) for n in range(len(sheet.columns["class"]))]
    return sample_frame(list(sheet.columns.items()), ids)[0]


def check_file(path, row):
    has_values = row["n_features"] not in ("", "0") and row["sum_finite"]
    if not has_values:
        with pytest.raises(InputError, match=path.name):
            read_dataset(path)
        if row["format"] == "h5ad":
            return
        samples = sheet_frame(read_sheet(path))
    else:
        dataset = read_dataset(path)
        samples, values, genes = dataset.samples, dataset.expression.to_numpy(), dataset.genes
        assert values.shape == (int(row["n_samples"]), int(row["n_features"]))
        assert np.isnan(values).sum() == int(row["n_missing"])
        assert np.nansum(values) == pytest.approx(float(row["sum_finite"]), rel=1e-9)
        assert (np.nanmin(values), np.nanmax(values)) == (float(row["min"]), float(row["max"]))
        assert genes.index[0] == row["first_feature_id"]
        assert genes.index.duplicated().sum() == int(row["n_duplicate_feature_ids"])
    assert len(samples) == int(row["n_samples"])
    assert row["first_sample_id"] in ("", samples.index[0])
    check_classes(samples, row["class_counts"])


def test_every_file_reads_as_listed_without_settings(formats_folder):
    with (formats_folder / "manifest.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            try:
                check_file(formats_folder / row["file"], row)
            except (AssertionError, InputError) as error:
                error.add_note(row["file"])
                raise


def test_res_equals_gct_and_takes_cls_labels(formats_folder):
    classes = formats_folder / "all_aml_train.cls"
    res = read_dataset(formats_folder / "all_aml_train.res.gz", classes)
    gct = read_dataset(formats_folder / "all_aml_train.gct", classes)
    assert res.expression.equals(gct.expression)
    assert list(res.column("class")) == [name[:3] for name in res.samples.index]
    assert res.genes["description"].iloc[0] == "AFFX-BioB-5_at (endogenous control)"


@pytest.mark.parametrize(
    ("matrix", "sheet", "column"),
    [
        ("GSE19536_mirna.csv", "pheno_data.csv", "ER"),
        ("data_expression_median.txt", "data_clinical_samples.txt", "PATIENT_ID"),
    ],
)
def test_companion_sheets_join(formats_folder, matrix, sheet, column):
    dataset = read_dataset(formats_folder / matrix, formats_folder / sheet)
    assert dataset.column(column).notna().mean() > 0.95

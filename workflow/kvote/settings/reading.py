"""How a dataset's files are read: the keywords of `read_dataset`, and keys of a dataset."""

import re
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from kvote.settings.base import Settings, Text, Texts

FormatName = Literal["delimited", "xlsx", "geo", "gct", "res", "arff", "h5ad", "maf", "cls"]
Orientation = Literal["genes_in_rows", "samples_in_rows"]
GENES_IN_ROWS: Orientation = "genes_in_rows"
SAMPLES_IN_ROWS: Orientation = "samples_in_rows"
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
_ALIASES = {
    "separator": SEPARATORS | {"\\t": "\t"},
    "decimal": {"point": ".", "comma": ","},
    "format": dict.fromkeys(("tsv", "csv"), "delimited"),
}


class Reading(Settings):
    """A setting that is left out, or is `auto`, is decided by the file."""

    annotation: Text | None = Field(
        None, description="A table of gene ids with symbols and descriptions."
    )
    checksum: Text | None = Field(None, description="The SHA-256 that the matrix file must have.")
    format: FormatName | None = Field(
        None, description="The matrix's format, if it is not recognised."
    )
    orientation: Orientation | None = Field(None, description="Which way the matrix lies.")
    separator: Text | None = Field(None, description="The character between the matrix's columns.")
    decimal: Literal[".", ","] | None = Field(None, description="The matrix's decimal mark.")
    encoding: Text | None = Field(None, description="The matrix's text encoding.")
    worksheet: Text | None = Field(None, description="The matrix's worksheet in a workbook.")
    layer: Text | None = Field(None, description="The AnnData's layer to read, instead of `X`.")
    sample_worksheet: Text | None = Field(
        None, description="The sample sheet's worksheet in a workbook."
    )
    annotation_columns: Texts = Field(
        [], description="Further columns of the matrix that are not samples."
    )
    sample_column: Text | None = Field(None, description="The sheet's column of sample ids.")

    @field_validator("format", "orientation", "separator", "decimal", "encoding", mode="before")
    @classmethod
    def _any_spelling(cls, value: Any, field: ValidationInfo) -> Any:
        if not isinstance(value, str):
            return value
        word = value.strip().lower() or value
        return None if word == "auto" else _ALIASES.get(str(field.field_name), {}).get(word, word)

    @field_validator("separator")
    @classmethod
    def _one_sign(cls, sign: str | None) -> str | None:
        if sign and (len(sign) > 1 or sign.isalnum() or sign in '"\r\n'):
            raise ValueError(f"one sign, or one of {', '.join(SEPARATORS)}")
        return sign

    @field_validator("checksum")
    @classmethod
    def _digest(cls, checksum: str) -> str:
        digest = checksum.strip().lower().removeprefix("sha256:")
        if not re.fullmatch("[0-9a-f]{64}", digest):
            raise ValueError("a SHA-256 of 64 hexadecimal digits")
        return digest

"""`kvote.classify`."""

from typing import Any

import pandas as pd

from kvote.explain.classify import classify_samples, read_new_samples
from kvote.explain.model import Model, load_model
from kvote.files import PathLike
from kvote.read.dataset import Dataset


def classify(
    model: Model | PathLike, data: Dataset | pd.DataFrame | PathLike, **settings: Any
) -> pd.DataFrame:
    """Assign new samples to the clusters of a model, or of a saved model.json.

    `data` is a `Dataset`, a samples x genes DataFrame, or a file to read with `settings`.
    The result has a row for each sample; its `cluster` is text, a number or "unassigned".
    """
    fitted = model if isinstance(model, Model) else load_model(model)
    if isinstance(data, pd.DataFrame):
        data = Dataset.from_frame(data)
    elif not isinstance(data, Dataset):
        data = read_new_samples(fitted, data, **settings)
    return classify_samples(fitted, data)

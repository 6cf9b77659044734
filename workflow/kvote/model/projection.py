"""The scores of a model's gene programs in other samples."""

import numpy as np
import pandas as pd

from kvote.arrays import Floats
from kvote.errors import InputError
from kvote.model.classify import needs_aligning
from kvote.model.cohort import NewCohort
from kvote.model.fitted import Axes


def project_cohort(cohort: NewCohort) -> pd.DataFrame:
    """Samples x programs. A sample with too few values has no scores.

    Samples like the training data are scored one at a time, in its standard deviations. A shifted
    cohort is centred, and its scores are in its own.
    """
    if (axes := cohort.model.programs) is None:
        raise InputError("this model holds no programs. Run `discover` again.")
    ids = cohort.dataset.expression.index.rename("sample")
    if not axes.names:
        return pd.DataFrame(index=ids)
    if needs_aligning(cohort):
        is_present, values = cohort.genes(cohort.model.recipe.chosen)
        scores = (values - values.mean()) @ axes.weights[is_present]
        return (
            (scores / scores.std(ddof=0).clip(lower=1e-12)).set_axis(axes.ids, axis=1).reindex(ids)
        )
    scores = _scores(axes, cohort.prepared - axes.centre)
    return pd.DataFrame(np.where(cohort.is_usable[:, None], scores, np.nan), ids, axes.ids)


def _scores(axes: Axes, centred: Floats) -> Floats:
    """A sample that lacks some genes is scaled up by their share of each program."""
    shares = ~np.isnan(centred) @ (axes.weights * axes.loadings)
    return np.nan_to_num(centred) @ axes.weights / shares.clip(0.1)

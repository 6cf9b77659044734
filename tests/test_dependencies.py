"""What kvote needs of its dependencies, and when it loads them."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from kvote import Dataset


@pytest.mark.parametrize(("settings", "imported"), [({}, False), ({"algorithms": ["pam"]}, True)])
def test_only_pam_imports_the_gpl_package_kmedoids(settings, imported):
    code = f"""
import sys, builders, kvote
kvote.discover(builders.planted([12, 10], genes=60)[0], **{settings})
print("kmedoids" in sys.modules)
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output.split()[-1] == str(imported)


@pytest.mark.parametrize(
    ("layers", "notes"),
    [([None], []), ([None, "counts"], ["X was read, not the layers 'counts'."])],
)
def test_x_is_not_reported_as_another_layer(layers, notes):
    """From version 0.14, anndata lists X among the layers, under the key None."""
    values, ids = np.eye(2), pd.DataFrame(index=["a", "b"])
    adata = SimpleNamespace(
        X=values, shape=(2, 2), obs=ids, var=ids, raw=None, layers=dict.fromkeys(layers, values)
    )
    assert Dataset.from_anndata(adata).notes == notes

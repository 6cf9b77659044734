"""Write the tutorial's two simulated cohorts and their gene sets into the working directory."""

from pathlib import Path

import numpy as np
import pandas as pd

PROGRAMS = {"GROW": "proliferation", "IMM": "immune_response", "STROMA": "stroma"}
GENES = [f"{name}{n}" for name in PROGRAMS for n in range(1, 41)]
GENES += [f"OTHER{n}" for n in range(1, 481)]
rng = np.random.default_rng(0)
usual = rng.normal(7, 1.5, len(GENES))


def cohort(name, sizes):
    """Log2 expression of three subtypes; the first, a late stage and age shorten survival."""
    subtype = rng.permutation(np.repeat(range(3), sizes))
    ids = pd.Index([f"{name[0].upper()}{n:03}" for n in range(len(subtype))], name="sample")
    logs = usual + rng.normal(0, 0.7, (len(ids), len(GENES)))
    logs += 1.5 * (subtype[:, None] == np.arange(len(GENES)) // 40)
    age, late = rng.normal(62, 9, len(ids)).round(), rng.random(len(ids)) < 0.4
    months = rng.exponential(90 / np.exp(1.1 * (subtype == 0) + 0.7 * late + 0.03 * (age - 62)))
    sheet = {
        "age": age.astype(int),
        "stage": np.where(late, "late", "early"),
        "months": months.clip(0.5, 60).round(1),
        "status": np.where(months < 60, "dead", "alive"),
    }
    pd.DataFrame(sheet, ids).to_csv(f"{name}.csv")
    return pd.DataFrame(logs, ids, pd.Index(GENES, name="gene"))


logs = cohort("patients", [48, 40, 32])
counts = rng.poisson(2**logs * rng.lognormal(0, 0.3, (len(logs), 1)))
pd.DataFrame(counts, *logs.axes).T.to_csv("counts.tsv.gz", sep="\t")
arrays = 0.8 * cohort("others", [25, 30, 35]) + rng.normal(2, 1, len(GENES))
arrays.round(2).T.to_csv("arrays.tsv.gz", sep="\t")
names = [*PROGRAMS.values(), *(f"unrelated_{n}" for n in range(1, 8))]
lines = [
    "\t".join([name, "simulated", *GENES[40 * n : 40 * n + 40]]) for n, name in enumerate(names)
]
Path("sets.gmt").write_text("\n".join(lines) + "\n")

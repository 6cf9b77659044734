from kvote.report import captions

CAPTIONS = LIBRARY / "report" / "rst"


report: str(CAPTIONS / "workflow.rst")


TABULATE = Step(
    "write_tables",
    RUN,
    "tables",
    [],
    seed=CONFIG.seed,
    study=study("title"),
    protocol=settings(Protocol),
)


use rule job as write_tables with:
    input:
        unpack(optional_results),
        samples=f"{DATASET}/samples.tsv",
        facts=f"{DATASET}/input.json",
        preparation=f"{RUN}/work/preparation.npz",
        scores=f"{RUN}/work/scores.npz",
        decision=f"{RUN}/work/decision.npz",
        explanation=f"{RUN}/work/explanation.npz",
        trigger=TABULATE.trigger,
    output:
        [f"{RUN}/{name}.tsv" for name in TABLES],
        [f"{RUN}/{name}.json" for name in FACTS],
        levels=directory(f"{RUN}/levels"),
        results=f"{RUN}/work/results.npz",
        record=TABULATE.record,
    log:
        TABULATE.log,
    resources:
        **resources_for("explain"),
    params:
        **TABULATE.params,


REPORT = Step(
    "report_run",
    RUN,
    "report",
    ["report"],
    study=study(),
    captions=captions.FIGURES,
    caveats=lambda w: [captions.stand_in(dataset_of(w).stand_in), dataset_of(w).caveat],
)


use rule job as report_run with:
    input:
        results=f"{RUN}/work/results.npz",
        trigger=REPORT.trigger,
    output:
        page=report(
            f"{RUN}/report.html",
            caption=str(CAPTIONS / "result.rst"),
            category="{dataset}",
            subcategory="{protocol}",
            labels={"result": "Report"},
        ),
        workbook=report(
            f"{RUN}/results.xlsx",
            caption=str(CAPTIONS / "result.rst"),
            category="{dataset}",
            subcategory="{protocol}",
            labels={"result": "Tables"},
        ),
        figures=report(
            directory(f"{RUN}/figures"),
            patterns=["{figure}.png"],
            caption=str(CAPTIONS / "result.rst"),
            category="{dataset}",
            subcategory="{protocol}",
            labels={"result": "Figure: {figure}"},
        ),
        summary=f"{RUN}/summary.json",
        record=REPORT.record,
    log:
        REPORT.log,
    priority: -1  # nothing waits for reports, so they fill the cores that other jobs leave idle
    resources:
        **resources_for("light"),
    params:
        **REPORT.params,


INDEX_PAGE = Step(
    "write_index",
    "results",
    "index",
    ["report"],
    datasets=INDEX,
    papers=bool(PAPER_RUNS),
)


use rule job as write_index with:
    input:
        for_each_run(f"{RUN}/summary.json"),
        "results/papers/contents.json" if PAPER_RUNS else [],
        trigger=INDEX_PAGE.trigger,
    output:
        page="results/index.html",
        record=INDEX_PAGE.record,
    log:
        INDEX_PAGE.log,
    localrule: True
    params:
        **INDEX_PAGE.params,

from kvote.places import LIBRARY
from kvote.report import INDEX_FINISHED, captions

CAPTIONS = LIBRARY / "report" / "rst"
INDEX_ENTRIES = {
    name: stages.pick(dataset, "title", "stand_in", "caveat")
    | {"protocols": [protocol for owner, protocol in CONFIG.runs if owner == name]}
    for name, dataset in CONFIG.datasets.items()
}


report: str(CAPTIONS / "workflow.rst")


rule report_run:
    input:
        rules.explain_clusters.output,
        rules.choose_k.output,
        f"{DATASET}/input.json",
        f"{DATASET}/samples.tsv",
        f"{RUN}/preparation.json",
        [f"{RUN}/{name}.tsv" for name in ("quality", "partitions", "cells", "indices")],
        consensus_table("consensus"),
        consensus_table("consensus_cdf"),
        rules.choose_k.input.null,
        lambda w: f"{RUN}/classified.tsv" if "classify" in protocol_of(w) else [],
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
    log:
        f"{RUN}/logs/report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("light"),
        runtime=minutes_for("light"),
    params:
        about=lambda w: stages.pick(dataset_of(w), "title", "stand_in", "caveat"),
        captions=captions.FIGURES,
        stand_in=captions.STAND_IN,
        code=code_fingerprint("report_run"),
    script:
        "../scripts/report_run.py"


rule write_index:
    input:
        for_each_run(f"{RUN}/report.html"),
        rules.judge_claims.output if PAPER_RUNS else [],
    output:
        page="results/index.html",
        finished=touch(f"results/{INDEX_FINISHED}"),
    log:
        "results/logs/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        datasets=INDEX_ENTRIES,
        papers=bool(PAPER_RUNS),
        code=code_fingerprint("write_index"),
    script:
        "../scripts/write_index.py"

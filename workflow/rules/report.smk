from kvote.report import captions

CAPTIONS = LIBRARY / "report" / "rst"


report: str(CAPTIONS / "workflow.rst")


rule explain_clusters:
    input:
        dataset=f"{DATASET}/dataset.npz",
        samples=f"{DATASET}/samples.tsv",
        facts=f"{DATASET}/input.json",
        checked=f"{DATASET}/.columns.json",
        preparation=f"{RUN}/work/preparation.pickle",
        geometry=f"{RUN}/work/geometry.pickle",
        scores=f"{RUN}/work/scores.pickle",
        decision=f"{RUN}/work/decision.pickle",
        details=replicated,
        files=lambda w: users_files(everything_of(w)),
    output:
        [f"{RUN}/{file}" for file in folders.ALWAYS_SAVED + folders.FACT_FILES[:-1]],
        summary=f"{RUN}/summary.json",
    log:
        f"{RUN}/logs/explain.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("explain"),
        runtime=minutes_for("explain"),
    params:
        seed=CONFIG.seed,
        study=lambda w: dataset_of(w).part(Study),
        protocol=settings(Protocol),
        contents=lambda w: file_fingerprints(everything_of(w)),
        code=code_fingerprint(
            "explain_clusters", "explain", "model", "analyse.py", "run.py", "results.py"
        ),
    run:
        execute("explain_clusters", locals(), outdates=True)


rule save_model:
    input:
        preparation=f"{RUN}/work/preparation.pickle",
        summary=f"{RUN}/summary.json",
    output:
        model=f"{RUN}/model.json",
    log:
        f"{RUN}/logs/model.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("explain"),
        runtime=minutes_for("explain"),
    params:
        code=code_fingerprint("save_model", "model"),
    run:
        execute("save_model", locals())


rule report_run:
    input:
        rules.explain_clusters.output,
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
        about=lambda w: dataset_of(w).part(Study),
        captions=captions.FIGURES,
        stand_in=captions.STAND_IN,
        code=code_fingerprint("report_run", "report"),
    run:
        execute("report_run", locals())


rule write_index:
    input:
        for_each_run(f"{RUN}/report.html"),
        rules.rebuild_papers.output if PAPER_RUNS else [],
    output:
        page="results/index.html",
        finished=touch(f"results/{folders.INDEX_FINISHED}"),
    log:
        "results/logs/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        datasets=INDEX,
        papers=bool(PAPER_RUNS),
        code=code_fingerprint("write_index", "report"),
    run:
        execute("write_index", locals())

rule papers:
    input:
        papers_or_reason,
    localrule: True


rule sweep_seeds:
    input:
        geometry=f"{RUN}/work/geometry.pickle",
    output:
        partitions=f"{RUN}/sweep/partitions.tsv",
        scores=f"{RUN}/sweep/scores.tsv",
    log:
        f"{RUN}/logs/sweep.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("score"),
        runtime=minutes_for("score"),
    params:
        seed=CONFIG.seed,
        seeds=CONFIG.papers.seeds,
        protocol=settings(Clustering, Choosing),
        code=code_fingerprint("sweep_seeds", "cluster", "indices", "papers"),
    run:
        execute("sweep_seeds", locals())


rule rebuild_papers:
    input:
        for_each_run(f"{RUN}/summary.json", PAPER_RUNS),
        for_each_run(f"{RUN}/sweep/scores.tsv", PAPER_RUNS),
        for_each_run(f"{RUN}/sweep/partitions.tsv", PAPER_RUNS),
    output:
        [directory(f"results/papers/{paper}") for paper in CONFIG.paper_runs],
        claims="results/papers/claims.tsv",
        page="results/papers/claims.html",
        contents="results/papers/contents.json",
    log:
        "results/papers/logs/papers.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folders={paper: for_each_run(RUN, runs) for paper, runs in CONFIG.paper_runs.items()},
        claims=lambda w: CONFIG.papers.claims_file,
        contents=file_fingerprints({"claims": CONFIG.papers.claims_file}),
        code=code_fingerprint("rebuild_papers", "papers", "report"),
    run:
        execute("rebuild_papers", locals())

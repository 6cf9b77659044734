rule papers:
    input:
        papers_or_reason,
    localrule: True


SWEEP = Step(
    "sweep_seeds",
    RUN,
    "sweep",
    ["cluster", "indices", "papers"],
    seed=CONFIG.seed,
    seeds=CONFIG.papers.seeds,
    protocol=settings(Clustering, Choosing),
)


use rule job as sweep_seeds with:
    input:
        embedding=f"{RUN}/work/embedding.npz",
        trigger=SWEEP.trigger,
    output:
        partitions=f"{RUN}/sweep/partitions.tsv",
        scores=f"{RUN}/sweep/scores.tsv",
        record=SWEEP.record,
    log:
        SWEEP.log,
    resources:
        **resources_for("score"),
    params:
        **SWEEP.params,


PAPERS = Step(
    "rebuild_papers",
    "results/papers",
    "papers",
    ["papers", "report"],
    folders={paper: for_each_run(RUN, runs) for paper, runs in CONFIG.paper_runs.items()},
    claims=CONFIG.papers.claims_file,
)


use rule job as rebuild_papers with:
    input:
        for_each_run(f"{RUN}/work/results.npz", PAPER_RUNS),
        for_each_run(f"{RUN}/sweep/scores.tsv", PAPER_RUNS),
        for_each_run(f"{RUN}/sweep/partitions.tsv", PAPER_RUNS),
        trigger=PAPERS.trigger,
    output:
        [directory(f"results/papers/{paper}") for paper in CONFIG.paper_runs],
        claims="results/papers/claims.tsv",
        page="results/papers/claims.html",
        contents="results/papers/contents.json",
        record=PAPERS.record,
    log:
        PAPERS.log,
    localrule: True
    params:
        **PAPERS.params,

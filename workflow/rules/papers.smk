from kvote.papers.registry import PAPERS, paper_runs

PAPER_RUNS = paper_runs(CONFIG.papers, CONFIG.runs)
ALL_PAPER_RUNS = [run for runs in PAPER_RUNS.values() for run in runs]
PAPER_TARGETS = ["results/papers/claims.tsv"] if PAPER_RUNS else []
PAPER_INPUTS = [
    f"{DATASET}/samples.tsv",
    *(f"{RUN}/{name}" for name in ("preparation.json", "partitions.tsv", "indices.tsv")),
]


rule papers:
    input:
        papers_or_reason,
    localrule: True


rule sweep_seeds:
    input:
        geometry=f"{RUN}/work/geometry.npz",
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
        ks=all_ks,
        seed=CONFIG.seed,
        seeds=CONFIG.papers["seeds"],
        settings=lambda w: stages.for_sweep(protocol_of(w)),
        code=code_fingerprint("sweep_seeds"),
    script:
        "../scripts/sweep_seeds.py"


for paper, runs in PAPER_RUNS.items():

    rule:
        name:
            f"rebuild_{paper}"
        input:
            [for_each_run(pattern, runs) for pattern in PAPER_INPUTS],
            for_each_run(f"{RUN}/votes.tsv", runs),
            for_each_run(f"{RUN}/work/geometry.npz", runs),
            summaries=for_each_run(f"{RUN}/summary.json", runs),
            claims=users_files(CONFIG.papers),
        output:
            [f"results/papers/{paper}/{file}" for file in PAPERS[paper].files],
            contents=f"results/papers/{paper}/contents.json",
        log:
            f"results/papers/logs/{paper}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            paper=paper,
            datasets=paper_datasets(runs),
            claims=lambda w: CONFIG.papers["claims"],
            contents=file_fingerprints(CONFIG.papers),
            code=code_fingerprint("rebuild_paper"),
        script:
            "../scripts/rebuild_paper.py"


rule judge_claims:
    input:
        [for_each_run(pattern, ALL_PAPER_RUNS) for pattern in PAPER_INPUTS],
        for_each_run(f"{RUN}/sweep/partitions.tsv", ALL_PAPER_RUNS),
        for_each_run(f"{RUN}/sweep/scores.tsv", ALL_PAPER_RUNS),
        summaries=for_each_run(f"{RUN}/summary.json", ALL_PAPER_RUNS),
        contents=expand("results/papers/{paper}/contents.json", paper=PAPER_RUNS),
        claims=users_files(CONFIG.papers),
    output:
        claims="results/papers/claims.tsv",
        contents="results/papers/contents.json",
    log:
        "results/papers/logs/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        datasets=paper_datasets(ALL_PAPER_RUNS),
        claims=lambda w: CONFIG.papers["claims"],
        contents=file_fingerprints(CONFIG.papers),
        code=code_fingerprint("judge_claims"),
    script:
        "../scripts/judge_claims.py"

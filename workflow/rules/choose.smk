rule resample_consensus:
    input:
        geometry=f"{RUN}/work/geometry.npz",
    output:
        scores=f"{RUN}/resampling/{{algorithm}}/pac.tsv",
        cdf=f"{RUN}/resampling/{{algorithm}}/consensus_cdf.tsv",
        matrices=f"{RUN}/resampling/{{algorithm}}/consensus.tsv",
    log:
        f"{RUN}/logs/resample.{{algorithm}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("replicate"),
        runtime=minutes_for("replicate"),
    params:
        ks=all_ks,
        seed=CONFIG.seed,
        settings=clustering("resamples"),
        code=code_fingerprint("resample_consensus"),
    script:
        "../scripts/resample_consensus.py"


rule measure_gap:
    input:
        geometry=f"{RUN}/work/geometry.npz",
    output:
        f"{RUN}/gap/{{algorithm}}.tsv",
    log:
        f"{RUN}/logs/gap.{{algorithm}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("geometry"),
        runtime=minutes_for("geometry"),
    params:
        ks=all_ks,
        seed=CONFIG.seed,
        settings=clustering("gap_references"),
        code=code_fingerprint("measure_gap"),
    script:
        "../scripts/measure_gap.py"


rule simulate_null:
    input:
        unscaled=f"{RUN}/work/unscaled.npz",
    output:
        f"{RUN}/null.tsv",
    log:
        f"{RUN}/logs/null.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("replicate"),
        runtime=minutes_for("replicate"),
    params:
        ks=all_ks,
        seed=CONFIG.seed,
        replicates=lambda w: protocol_of(w)["null_replicates"],
        code=code_fingerprint("simulate_null"),
    script:
        "../scripts/simulate_null.py"


rule choose_k:
    input:
        prepared=f"{RUN}/work/prepared.npz",
        quality=f"{RUN}/quality.tsv",
        partitions=f"{RUN}/partitions.tsv",
        cells=f"{RUN}/cells.tsv",
        scores=score_tables,
        null=lambda w: f"{RUN}/null.tsv" if protocol_of(w)["null_replicates"] else [],
    output:
        votes=f"{RUN}/votes.tsv",
        assignments=f"{RUN}/assignments.tsv",
        summary=f"{RUN}/summary.json",
    log:
        f"{RUN}/logs/choose.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda w: protocol_of(w) | {"seed": CONFIG.seed},
        code=code_fingerprint("choose_k"),
    script:
        "../scripts/choose_k.py"

rule cluster_block:
    input:
        geometry=f"{RUN}/work/geometry.pickle",
    output:
        block=f"{RUN}/blocks/{{algorithm}}/k{{block}}.tsv",
    log:
        f"{RUN}/logs/cluster.{{algorithm}}.k{{block}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("cluster"),
        runtime=minutes_for("cluster"),
    params:
        ks=lambda w: block_ks(w.block),
        seed=CONFIG.seed,
        protocol=settings(Clustering),
        code=code_fingerprint("cluster_block", "cluster"),
    run:
        execute("cluster_block", locals(), outdates=True)


rule score_partitions:
    input:
        geometry=f"{RUN}/work/geometry.pickle",
        blocks=blocks,
    output:
        scores=f"{RUN}/work/scores.pickle",
    log:
        f"{RUN}/logs/score.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("score"),
        runtime=minutes_for("score"),
    params:
        criteria=lambda w: protocol_of(w).criteria,
        code=code_fingerprint("score_partitions", "indices"),
    run:
        execute("score_partitions", locals(), outdates=True)


rule resample_consensus:
    input:
        geometry=f"{RUN}/work/geometry.pickle",
    output:
        tables=f"{RUN}/work/resampling.{{algorithm}}.pickle",
    log:
        f"{RUN}/logs/resample.{{algorithm}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("replicate"),
        runtime=minutes_for("replicate"),
    params:
        seed=CONFIG.seed,
        protocol=settings(Clustering, keys=["k", "resamples"]),
        cophenetic=lambda w: "cophenetic" in protocol_of(w).criteria,
        code=code_fingerprint("resample_consensus", "cluster", "choose"),
    run:
        execute("resample_consensus", locals(), outdates=True)


rule measure_gap:
    input:
        geometry=f"{RUN}/work/geometry.pickle",
    output:
        tables=f"{RUN}/work/gap.{{algorithm}}.pickle",
    log:
        f"{RUN}/logs/gap.{{algorithm}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("cluster"),
        runtime=minutes_for("cluster"),
    params:
        seed=CONFIG.seed,
        protocol=settings(Clustering, keys=["k", "gap_references"]),
        code=code_fingerprint("measure_gap", "cluster", "choose"),
    run:
        execute("measure_gap", locals(), outdates=True)


rule choose_k:
    input:
        preparation=f"{RUN}/work/preparation.pickle",
        geometry=f"{RUN}/work/geometry.pickle",
        scores=f"{RUN}/work/scores.pickle",
        voters=lambda w: replicated(w, only_voters=True),
    output:
        decision=f"{RUN}/work/decision.pickle",
    log:
        f"{RUN}/logs/choose.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("choose"),
        runtime=minutes_for("choose"),
    params:
        seed=CONFIG.seed,
        protocol=settings(Preparing, Clustering, Choosing, keys=["resamples", "gap_references"]),
        code=code_fingerprint("choose_k", "choose"),
    run:
        execute("choose_k", locals(), outdates=True)

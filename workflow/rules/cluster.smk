CLUSTER = Step(
    "cluster_block",
    RUN,
    "cluster.{algorithm}.k{block}",
    ["cluster"],
    ks=lambda w: block_ks(w.block),
    seed=CONFIG.seed,
    protocol=clustering_of,
)


use rule job as cluster_block with:
    input:
        embedding=f"{RUN}/work/embedding.npz",
        trigger=CLUSTER.trigger,
    output:
        block=f"{RUN}/blocks/{{algorithm}}/k{{block}}.tsv",
        cells=f"{RUN}/work/cluster.{{algorithm}}.k{{block}}.npz",
        record=CLUSTER.record,
    log:
        CLUSTER.log,
    resources:
        **resources_for("cluster"),
    params:
        **CLUSTER.params,


SCORE = Step(
    "score_partitions",
    RUN,
    "score",
    ["indices"],
    blocks=blocks,
    protocol=settings(keys=["k", "indices", "extra_indices"]),
)


use rule job as score_partitions with:
    input:
        embedding=f"{RUN}/work/embedding.npz",
        blocks=blocks,
        trigger=SCORE.trigger,
    output:
        scores=f"{RUN}/work/scores.npz",
        record=SCORE.record,
    log:
        SCORE.log,
    resources:
        **resources_for("score"),
    params:
        **SCORE.params,


RESAMPLE = Step(
    "resample_consensus",
    RUN,
    "resample.{algorithm}",
    ["cluster", "choose"],
    seed=CONFIG.seed,
    protocol=settings(Clustering, keys=["k", "resamples"]),
    extra_indices=lambda w: list({"cophenetic"}.intersection(protocol_of(w).criteria)),
)


use rule job as resample_consensus with:
    input:
        embedding=f"{RUN}/work/embedding.npz",
        trigger=RESAMPLE.trigger,
    output:
        tables=[f"{RUN}/resampling/{{algorithm}}/{name}.tsv" for name in RESAMPLING_TABLES],
        record=RESAMPLE.record,
    log:
        RESAMPLE.log,
    resources:
        **resources_for("replicate"),
    params:
        **RESAMPLE.params,


GAP = Step(
    "measure_gap",
    RUN,
    "gap.{algorithm}",
    ["cluster", "choose"],
    seed=CONFIG.seed,
    protocol=settings(Clustering, keys=["k", "gap_references"]),
)


use rule job as measure_gap with:
    input:
        embedding=f"{RUN}/work/embedding.npz",
        trigger=GAP.trigger,
    output:
        scores=f"{RUN}/gap/{{algorithm}}.tsv",
        record=GAP.record,
    log:
        GAP.log,
    resources:
        **resources_for("cluster"),
    params:
        **GAP.params,


CHOOSE = Step(
    "choose_k",
    RUN,
    "choose",
    ["choose"],
    protocol=settings(Preparing, Clustering, Choosing, keys=["resamples", "gap_references"]),
    layers=layer_names,
)


use rule job as choose_k with:
    input:
        preparation=f"{RUN}/work/preparation.npz",
        embedding=f"{RUN}/work/embedding.npz",
        blocks=blocks,
        scores=f"{RUN}/work/scores.npz",
        voters=voters,
        layers=layer_files,
        fusion=fusion_file,
        trigger=CHOOSE.trigger,
    output:
        decision=f"{RUN}/work/decision.npz",
        record=CHOOSE.record,
    log:
        CHOOSE.log,
    resources:
        **resources_for("choose"),
    params:
        **CHOOSE.params,

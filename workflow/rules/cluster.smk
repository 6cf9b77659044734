rule cluster_block:
    input:
        geometry=f"{RUN}/work/geometry.npz",
    output:
        f"{RUN}/blocks/{{algorithm}}/k{{block}}.tsv",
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
        settings=clustering(),
        code=code_fingerprint("cluster_block"),
    script:
        "../scripts/cluster_block.py"


rule merge_blocks:
    input:
        blocks,
    output:
        partitions=f"{RUN}/partitions.tsv",
        cells=f"{RUN}/cells.tsv",
    log:
        f"{RUN}/logs/merge.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        algorithms=lambda w: protocol_of(w)["algorithms"],
        code=code_fingerprint("merge_blocks"),
    script:
        "../scripts/merge_blocks.py"


rule score_partitions:
    input:
        geometry=f"{RUN}/work/geometry.npz",
        partitions=f"{RUN}/partitions.tsv",
        cells=f"{RUN}/cells.tsv",
    output:
        f"{RUN}/indices.tsv",
    log:
        f"{RUN}/logs/score.log",
    conda:
        ENVIRONMENT
    threads: threads_for("score")
    resources:
        mem_mb=memory_for("score"),
        runtime=minutes_for("score"),
    params:
        indices=lambda w: stages.partition_indices(protocol_of(w)),
        code=code_fingerprint("score_partitions"),
    script:
        "../scripts/score_partitions.py"

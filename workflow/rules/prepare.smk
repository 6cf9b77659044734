rule prepare_matrix:
    input:
        dataset=f"{DATASET}/dataset.npz",
        genes=lambda w: users_files(preparing(w)),
    output:
        cleaned=f"{RUN}/work/cleaned.npz",
        prepared=f"{RUN}/work/prepared.npz",
        unscaled=f"{RUN}/work/unscaled.npz",
        recipe=f"{RUN}/work/recipe.json",
        quality=f"{RUN}/quality.tsv",
        account=f"{RUN}/preparation.json",
    log:
        f"{RUN}/logs/prepare.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("prepare"),
        runtime=minutes_for("prepare"),
    params:
        settings=preparing,
        contents=lambda w: file_fingerprints(preparing(w)),
        code=code_fingerprint("prepare_matrix"),
    script:
        "../scripts/prepare_matrix.py"


rule build_geometry:
    input:
        prepared=f"{RUN}/work/prepared.npz",
    output:
        f"{RUN}/work/geometry.npz",
    log:
        f"{RUN}/logs/geometry.log",
    conda:
        ENVIRONMENT
    threads: threads_for("geometry")
    resources:
        mem_mb=memory_for("geometry"),
        runtime=minutes_for("geometry"),
    params:
        metric=lambda w: protocol_of(w)["metric"],
        graph=lambda w: stages.needs_graph(protocol_of(w)),
        code=code_fingerprint("build_geometry"),
    script:
        "../scripts/build_geometry.py"

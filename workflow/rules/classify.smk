rule save_model:
    input:
        prepared=f"{RUN}/work/prepared.npz",
        recipe=f"{RUN}/work/recipe.json",
        assignments=f"{RUN}/assignments.tsv",
    output:
        f"{RUN}/model.json",
    log:
        f"{RUN}/logs/model.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("light"),
        runtime=minutes_for("light"),
    params:
        code=code_fingerprint("save_model"),
    script:
        "../scripts/save_model.py"


rule classify_samples:
    input:
        model=f"{RUN}/model.json",
        dataset=f"{DATASET}/dataset.npz",
        files=lambda w: users_files(protocol_of(w)["classify"]),
    output:
        f"{RUN}/classified.tsv",
    log:
        f"{RUN}/logs/classify.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("read"),
        runtime=minutes_for("read"),
    params:
        settings=lambda w: protocol_of(w)["classify"],
        contents=lambda w: file_fingerprints(protocol_of(w)["classify"]),
        code=code_fingerprint("classify_samples"),
    script:
        "../scripts/classify_samples.py"

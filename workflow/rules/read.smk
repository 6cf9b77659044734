rule download_matrix:
    output:
        f"{DATASET}/.download/{{name}}",
    log:
        f"{DATASET}/download.{{name}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        url=lambda w: dataset_of(w)["expression"],
        checksum=lambda w: dataset_of(w).get("checksum"),
    script:
        "../scripts/download_matrix.py"


rule read_dataset:
    input:
        files=lambda w: users_files(reading(w)),
        download=downloaded,
    output:
        dataset=f"{DATASET}/dataset.npz",
        samples=f"{DATASET}/samples.tsv",
        facts=f"{DATASET}/input.json",
    log:
        f"{DATASET}/read.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("read"),
        runtime=minutes_for("read"),
    params:
        settings=reading,
        survey=lambda w: stages.for_survey(dataset_of(w)),
        contents=lambda w: file_fingerprints(reading(w)),
        code=code_fingerprint("read_dataset"),
    script:
        "../scripts/read_dataset.py"

rule fetch_matrix:
    output:
        measured=f"{DATASET}/.download/size.json",
    log:
        f"{DATASET}/fetch.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        expression=lambda w: dataset_of(w).expression,
        checksum=lambda w: dataset_of(w).checksum,
        contents=lambda w: file_fingerprints({"expression": dataset_of(w).expression}),
    run:
        execute("fetch_matrix", locals(), outdates=True)


rule read_dataset:
    input:
        files=lambda w: users_files(dataset_of(w).part(Source)),
        measured=lambda w: (
            rules.fetch_matrix.output if is_measured(dataset_of(w).expression) else []
        ),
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
        source=lambda w: dataset_of(w).part(Source),
        scale=lambda w: dataset_of(w).scale,
        contents=lambda w: file_fingerprints(dataset_of(w).part(Source)),
        code=code_fingerprint("read_dataset", "read", "prepare"),
    run:
        execute("read_dataset", locals(), outdates=True)


rule check_study:
    input:
        samples=f"{DATASET}/samples.tsv",
    output:
        columns=f"{DATASET}/.columns.json",
    log:
        f"{DATASET}/check.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=lambda w: dataset_of(w).part(Study),
        code=code_fingerprint("check_study", "explain"),
    run:
        execute("check_study", locals(), outdates=True)


rule prepare_matrix:
    input:
        dataset=f"{DATASET}/dataset.npz",
        checked=ancient(f"{DATASET}/.columns.json"),
        genes=lambda w: users_files(settings(Preparing)(w)),
    output:
        preparation=f"{RUN}/work/preparation.pickle",
        geometry=f"{RUN}/work/geometry.pickle",
    log:
        f"{RUN}/logs/prepare.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("prepare"),
        runtime=minutes_for("prepare"),
    params:
        study=design_of,
        protocol=settings(Preparing),
        graph=lambda w: protocol_of(w).needs_graph,
        contents=lambda w: file_fingerprints(settings(Preparing)(w)),
        code=code_fingerprint("prepare_matrix", "prepare", "geometry"),
    run:
        execute("prepare_matrix", locals(), outdates=True)

FETCH = Step(
    "fetch_file",
    DATASET,
    ".download/{download}.fetch",
    [],
    nested=False,
    is_outdated=needs_fetching_again,
    url=lambda w: address_of(w)[0],
    checksum=lambda w: address_of(w)[1],
)


use rule job as fetch_file with:
    input:
        trigger=FETCH.trigger,
    output:
        file=f"{DATASET}/.download/{{download}}",
        record=FETCH.record,
    log:
        FETCH.log,
    localrule: True
    params:
        **FETCH.params,


MEASURE = Step(
    "measure_matrix",
    DATASET,
    "measure",
    ["read"],
    nested=False,
    expression=lambda w: dataset_of(w).expression,
    checksum=lambda w: dataset_of(w).checksum,
)


use rule job as measure_matrix with:
    input:
        users_files(MEASURE),
        trigger=MEASURE.trigger,
    output:
        size_file=f"{DATASET}/.size.json",
        record=MEASURE.record,
    log:
        MEASURE.log,
    localrule: True
    params:
        **MEASURE.params,


READ = Step(
    "read_dataset",
    DATASET,
    "read",
    ["genes", "read", "prepare"],
    nested=False,
    source=lambda w: dataset_of(w).part(Source),
    scale=lambda w: dataset_of(w).scale,
)


use rule job as read_dataset with:
    input:
        users_files(READ),
        after=measurement,
        trigger=READ.trigger,
    output:
        dataset=f"{DATASET}/dataset.npz",
        samples=f"{DATASET}/samples.tsv",
        facts=f"{DATASET}/input.json",
        record=READ.record,
    log:
        READ.log,
    resources:
        **resources_for("read"),
    params:
        **READ.params,


CHECK = Step(
    "check_study",
    DATASET,
    "check",
    ["genes", "explain"],
    nested=False,
    study=study("title", "caveat", "stand_in", "validate", "names", "program_names"),
)


use rule job as check_study with:
    input:
        users_files(CHECK),
        samples=f"{DATASET}/samples.tsv",
        trigger=CHECK.trigger,
    output:
        record=CHECK.record,
    log:
        CHECK.log,
    localrule: True
    params:
        **CHECK.params,


PREPARE = Step(
    "prepare_matrix",
    RUN,
    "prepare",
    ["genes", "prepare", "geometry"],
    study=design_of,
    protocol=settings(Preparing),
    graph=lambda w: protocol_of(w).needs_graph,
)


use rule job as prepare_matrix with:
    input:
        users_files(PREPARE),
        dataset=f"{DATASET}/dataset.npz",
        after=ancient(CHECK.record),
        trigger=PREPARE.trigger,
    output:
        preparation=f"{RUN}/work/preparation.npz",
        embedding=f"{RUN}/work/embedding.npz",
        record=PREPARE.record,
    log:
        PREPARE.log,
    resources:
        **resources_for("prepare"),
    params:
        **PREPARE.params,

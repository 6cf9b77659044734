PROGRAMS = Step(
    "find_programs",
    RUN,
    "programs",
    ["geometry"],
    most=lambda w: protocol_of(w).programs,
)


use rule job as find_programs with:
    input:
        embedding=f"{RUN}/work/embedding.npz",
        preparation=f"{RUN}/work/preparation.npz",
        trigger=PROGRAMS.trigger,
    output:
        programs=f"{RUN}/work/programs.npz",
        record=PROGRAMS.record,
    log:
        PROGRAMS.log,
    resources:
        **resources_for("cluster"),
    params:
        **PROGRAMS.params,


EXPLAIN = Step(
    "explain_clusters",
    RUN,
    "explain",
    ["genes", "explain"],
    study=study("title", "caveat", "stand_in", "validate"),
    protocol=settings(keys=["algorithms", "remove_batch", "circular", "labels"]),
    layers=layer_names,
)


use rule job as explain_clusters with:
    input:
        users_files(EXPLAIN),
        samples=f"{DATASET}/samples.tsv",
        preparation=f"{RUN}/work/preparation.npz",
        embedding=f"{RUN}/work/embedding.npz",
        programs=f"{RUN}/work/programs.npz",
        scores=f"{RUN}/work/scores.npz",
        decision=f"{RUN}/work/decision.npz",
        layers=layer_files,
        fusion=fusion_file,
        trigger=EXPLAIN.trigger,
    output:
        explanation=f"{RUN}/work/explanation.npz",
        record=EXPLAIN.record,
    log:
        EXPLAIN.log,
    resources:
        **resources_for("explain"),
    params:
        **EXPLAIN.params,


METAGENES = Step(
    "find_metagenes",
    RUN,
    "metagenes",
    ["explain"],
)


use rule job as find_metagenes with:
    input:
        preparation=f"{RUN}/work/preparation.npz",
        decision=f"{RUN}/work/decision.npz",
        trigger=METAGENES.trigger,
    output:
        folder=directory(f"{RUN}/metagenes"),
        record=METAGENES.record,
    log:
        METAGENES.log,
    resources:
        **resources_for("explain"),
    params:
        **METAGENES.params,


MODEL = Step(
    "fit_model",
    RUN,
    "model",
    ["model"],
    protocol=settings(keys=["algorithms", "metric", "transform"]),
    layers=layer_names,
)


use rule job as fit_model with:
    input:
        preparation=f"{RUN}/work/preparation.npz",
        decision=f"{RUN}/work/decision.npz",
        explanation=f"{RUN}/work/explanation.npz",
        programs=f"{RUN}/work/programs.npz",
        layers=layer_files,
        trigger=MODEL.trigger,
    output:
        model=f"{RUN}/model.json",
        record=MODEL.record,
    log:
        MODEL.log,
    resources:
        **resources_for("explain"),
    params:
        **MODEL.params,


CLASSIFY = Step(
    "classify_samples",
    RUN,
    "classify",
    ["genes", "model"],
    new_samples=new_samples_of,
)


use rule job as classify_samples with:
    input:
        users_files(CLASSIFY),
        model=f"{RUN}/model.json",
        dataset=f"{DATASET}/dataset.npz",
        trigger=CLASSIFY.trigger,
    output:
        headline=f"{RUN}/classified.tsv",
        levels=f"{RUN}/work/classified.npz",
        record=CLASSIFY.record,
    log:
        CLASSIFY.log,
    resources:
        **resources_for("prepare"),
    params:
        **CLASSIFY.params,


VALIDATE = Step(
    "validate_clusters",
    RUN,
    "validate.{cohort}",
    ["genes", "choose", "explain", "model"],
    cohort=lambda w: dataset_of(w).validate_[w.cohort].part(Cohort),
    study=lambda w: dataset_of(w).model_dump(include={"class_", "subject", "survival"}),
)


use rule job as validate_clusters with:
    input:
        users_files(VALIDATE),
        model=f"{RUN}/model.json",
        explanation=f"{RUN}/work/explanation.npz",
        trigger=VALIDATE.trigger,
    output:
        tables=[f"{RUN}/validation/{{cohort}}/{name}.tsv" for name in table_files(Validation)],
        levels=directory(f"{RUN}/validation/{{cohort}}/levels"),
        validation=f"{RUN}/work/validation.{{cohort}}.npz",
        record=VALIDATE.record,
    log:
        VALIDATE.log,
    resources:
        **resources_for("prepare"),
    params:
        **VALIDATE.params,

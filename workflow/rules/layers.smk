READ_LAYER = Step(
    "read_layer",
    DATASET,
    "layers/{layer}",
    ["genes", "read"],
    nested=False,
    source=lambda w: dataset_of(w).layers[w.layer].part(Source),
)


use rule job as read_layer with:
    input:
        users_files(READ_LAYER),
        trigger=READ_LAYER.trigger,
    output:
        dataset=f"{DATASET}/layers/{{layer}}.npz",
        record=READ_LAYER.record,
    log:
        READ_LAYER.log,
    resources:
        **resources_for("read"),
    params:
        **READ_LAYER.params,


PREPARE_LAYER = Step(
    "prepare_layer",
    RUN,
    "layer.{layer}",
    ["genes", "prepare", "geometry", "cluster", "choose"],
    seed=CONFIG.seed,
    design=layer_design,
    protocol=settings(Preparing, Clustering, Choosing),
)


use rule job as prepare_layer with:
    input:
        dataset=f"{DATASET}/layers/{{layer}}.npz",
        samples=f"{DATASET}/samples.tsv",
        preparation=f"{RUN}/work/preparation.npz",
        trigger=PREPARE_LAYER.trigger,
    output:
        layer=f"{RUN}/work/layer.{{layer}}.npz",
        record=PREPARE_LAYER.record,
    log:
        PREPARE_LAYER.log,
    resources:
        **resources_for("prepare"),
    params:
        **PREPARE_LAYER.params,


FUSE = Step(
    "fuse_layers",
    RUN,
    "fuse",
    ["geometry", "cluster", "choose"],
    seed=CONFIG.seed,
    layers=layer_names,
    protocol=settings(Preparing, Clustering, Choosing),
)


use rule job as fuse_layers with:
    input:
        embedding=f"{RUN}/work/embedding.npz",
        layers=layer_files,
        trigger=FUSE.trigger,
    output:
        fusion=f"{RUN}/work/fusion.npz",
        record=FUSE.record,
    log:
        FUSE.log,
    resources:
        **resources_for("choose"),
    params:
        **FUSE.params,

EXPLANATIONS = (
    "agreement",
    "associations",
    "components",
    "contingency",
    "marker_expression",
    "markers",
    "silhouettes",
    "splits",
    "survival",
    "tree",
)


rule explain_clusters:
    input:
        cleaned=f"{RUN}/work/cleaned.npz",
        geometry=f"{RUN}/work/geometry.npz",
        preparation=f"{RUN}/preparation.json",
        samples=f"{DATASET}/samples.tsv",
        quality=f"{RUN}/quality.tsv",
        partitions=f"{RUN}/partitions.tsv",
        assignments=f"{RUN}/assignments.tsv",
    output:
        tables=[f"{RUN}/{name}.tsv" for name in EXPLANATIONS],
        facts=f"{RUN}/explanation.json",
    log:
        f"{RUN}/logs/explain.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for("explain"),
        runtime=minutes_for("explain"),
    params:
        columns=lambda w: stages.for_explanation(dataset_of(w), protocol_of(w)),
        code=code_fingerprint("explain_clusters"),
    script:
        "../scripts/explain_clusters.py"

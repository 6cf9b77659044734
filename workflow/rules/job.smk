# Every rule inherits from `job`, which runs the script that the rule's `Step` names.
# Under --sdm each job is a process of its own, in the environment that is asked for. Otherwise it
# goes to a worker that has already imported the libraries, which is several times faster.

if IS_DEPLOYED:

    rule job:
        log:
            "results/logs/job.log",
        conda:
            str(PROJECT / "envs/kvote.yaml")
        container:
            CONFIG.container
        envmodules:
            *CONFIG.envmodules,
        script:
            "../scripts/run_script.py"

else:

    rule job:
        log:
            "results/logs/job.log",
        run:
            parts = input, output, params, wildcards, threads, resources, log
            if not workers.call("kvote.flow.job:run_job", Snakemake(*parts, {}, rule, None)):
                raise WorkflowError(f"See {log[0]}.")

from anchorqa.plan.models import MODEL_THREADS, checked_model, model_settings

scoring = StepRule("reader.score", plan.readers.job_of)
training = plan.readers.trainings.named


# The budget of GPUs holds for this machine, and a profile's limit of time for each job. Neither is shared
# among a cluster's jobs.
resource_scopes:
    gpu="local",
    runtime="local",


localrules:
    model,


rule model:
    output:
        directory(paths.fetched_model()),
    log:
        log_of(paths.fetched_model()),
    priority: 10
    params:
        settings=lambda w: model_settings(cfg, w.model),
        code="none",
    shell:
        stage("sources.model", output="output")


rule practice:
    input:
        paths.questions(split="train"),
    output:
        paths.practice(),
    log:
        log_of(paths.practice()),
    wildcard_constraints:
        seed=r"\d+",
    params:
        settings=lambda w: settings(seed=int(w.seed)),
        code=code("strategies.practice"),
    shell:
        reusable("strategies.practice", questions="input", output="output")


rule highlight:
    input:
        contexts="results/{table}.parquet",
        spacy_model=lambda w: sources.spacy_model(),
    output:
        paths.highlights("results/{table}.parquet"),
    log:
        log_of(paths.highlights("results/{table}.parquet")),
    wildcard_constraints:
        table="(questions|contexts|practice)/.+",
    resources:
        mem_mb=growing(4000),
        runtime=growing(240),
    params:
        settings=no_settings,
        code=code("strategies.highlight"),
        content=sources.spacy_content,
    shell:
        reusable(
            "strategies.highlight",
            contexts="input.contexts",
            spacy_model="input.spacy_model",
            output="output",
        )


rule train:
    input:
        model=lambda w: checked_model(training(w.training).start),
        train=lambda w: training(w.training).train,
        dev=lambda w: training(w.training).dev,
    output:
        directory(paths.checkpoint()),
    log:
        log_of(paths.checkpoint()),
    threads: MODEL_THREADS
    resources:
        gpu=1,
        mem_mb=growing(6000),
        runtime=growing(720),
    params:
        settings=lambda w: training(w.training).settings,
        code=lambda w: code("reader.training.train", training(w.training).reader.network_module),
        content=lambda w: content_of_own(training(w.training).start),
        protect=Untracked(str(cfg.protect_minutes if cfg.protect_minutes is not None else "")),
        hardware=Untracked(settings(cfg.hardware)),
    shell:
        reusable(
            "reader.training.train",
            start="input.model",
            train="input.train",
            dev="input.dev",
            output="output",
            hardware="params.hardware",
            protect_minutes="params.protect",
        )


rule predict:
    input:
        unpack(scoring.inputs),
        java=lambda w: ancient(scoring.java(w)),
    output:
        paths.predictions(),
    log:
        log_of(paths.predictions()),
    # After all else that is ready, so that one job finds the inputs of all others that use its model.
    priority: -1
    threads: scoring.threads
    resources:
        gpu=scoring.gpu,
        mem_mb=by_input("step_files", base=4000, per_gb=800),
        runtime=growing(60),
    params:
        settings=scoring.settings,
        code=scoring.code,
        content=scoring.content,
        steps=scoring.job,
        java=sources.java,
        hardware=Untracked(settings(cfg.hardware)),
    shell:
        reusable(
            scoring.stage,
            scorer="params.steps",
            hits="input.hits",
            output="output",
            shard="wildcards.shard",
            hardware="params.hardware",
            java="params.java",
            reads=["input.contexts", "input.step_files"],
        )


# The predictions of a reader of hits are named by its kind and its corpora.
use rule predict as bm25 with:
    wildcard_constraints:
        predictor="[^/]+/[^/]+",
    resources:
        mem_mb=growing(3000),
        runtime=growing(30),

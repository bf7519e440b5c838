from anchorqa.plan.models import MODEL_THREADS

searching = StepRule("retrieval.retrieve", plan.retrieval.job)


rule index:
    input:
        sentences=paths.sentences(),
        java=ancient(JAVA),
    output:
        directory(paths.index()),
    log:
        log_of(paths.index()),
    resources:
        mem_mb=growing(3000),
        runtime=growing(120),
    params:
        settings=no_settings,
        code=code("retrieval.index"),
        java=sources.java,
    shell:
        reusable("retrieval.index", sentences="input.sentences", java="params.java", output="output")


rule search:
    input:
        unpack(searching.inputs),
        java=lambda w: ancient(searching.java(w)),
    output:
        paths.hits(),
    log:
        log_of(paths.hits()),
    wildcard_constraints:
        way="(?!dense/)([^/]+/)*",
    threads: lambda w: MODEL_THREADS if searching.gpu(w) else 16
    resources:
        gpu=searching.gpu,
        mem_mb=growing(4000),
        runtime=growing(120),
    params:
        settings=searching.settings,
        code=searching.code,
        content=searching.content,
        steps=searching.job,
        java=sources.java,
    shell:
        reusable(
            searching.stage,
            search="params.steps",
            questions="input.questions",
            links="input.links",
            java="params.java",
            shard="wildcards.shard",
            output="output",
            reads=["input.step_files"],
        )

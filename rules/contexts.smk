gathering = StepRule("contexts.gather", plan.contexts.job)


rule contexts:
    input:
        unpack(gathering.inputs),
        java=lambda w: ancient(gathering.java(w)),
    output:
        paths.contexts(),
    log:
        log_of(paths.contexts()),
    threads: gathering.threads
    resources:
        gpu=gathering.gpu,
        mem_mb=growing(4000),
        runtime=growing(120),
    params:
        settings=gathering.settings,
        code=gathering.code,
        content=gathering.content,
        steps=gathering.job,
        java=sources.java,
    shell:
        reusable(
            gathering.stage,
            gathering="params.steps",
            questions="input.questions",
            hits="input.hits",
            reranked="input.reranked",
            links="input.links",
            sentences="input.sentences",
            java="params.java",
            output="output",
            reads=["input.step_files"],
        )

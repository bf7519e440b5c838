gathering = StepRule("contexts.gather", recipes.contexts_job)


rule contexts:
    input:
        unpack(gathering.inputs),
    output:
        "results/contexts/{evidence}/{dataset}/{split}.parquet",
    log:
        "logs/contexts/{evidence}/{dataset}/{split}.log",
    conda:
        ENV
    params:
        settings=gathering.settings,
        code=gathering.code,
        gathering=gathering.argument,
    shell:
        reusable(
            gathering.stage,
            "--gathering {params.gathering:q} --questions {input.questions:q} --hits {input.hits:q}",
            "--reranked {input.reranked:q} --links {input.links:q} --output {output:q}",
            reads="{input.step_files:q}",
        )

from anchorqa.plan.evidence import context_inputs, context_settings


rule contexts:
    input:
        unpack(lambda w: context_inputs(cfg, w.evidence, w.dataset, w.split)),
    output:
        "results/contexts/{evidence}/{dataset}/{split}.parquet",
    log:
        "logs/contexts/{evidence}/{dataset}/{split}.log",
    conda:
        ENV
    params:
        settings=lambda w: context_settings(cfg, w.evidence, w.dataset),
        code=code("contexts.build"),
    shell:
        stage(
            "contexts.build",
            "--questions {input.questions:q} --hits {input.hits:q} --links {input.links:q}",
            "--abstracts {input.abstracts:q} --output {output:q}",
        )

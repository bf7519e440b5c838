rule contexts:
    input:
        unpack(lambda w: contexts.inputs(w.evidence, w.dataset, w.split)),
    output:
        "results/contexts/{evidence}/{dataset}/{split}.parquet",
    log:
        "logs/contexts/{evidence}/{dataset}/{split}.log",
    conda:
        ENV
    params:
        settings=lambda w: contexts.settings(w.evidence, w.dataset),
        code=code("contexts.build"),
    shell:
        stage(
            "contexts.build",
            "--questions {input.questions:q} --hits {input.hits:q} --links {input.links:q}",
            "--reranked {input.reranked:q} --abstracts {input.abstracts:q} --output {output:q}",
        )

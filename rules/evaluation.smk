localrules:
    ensemble,


rule ensemble:
    input:
        unpack(lambda w: ensembles.inputs(w.name, w.dev)),
    output:
        json="results/ensemble/{dev}{name}.json",
        csv="results/ensemble/{dev}{name}.csv",
        parquet="results/ensemble/{dev}{name}.parquet",
    log:
        "logs/ensemble/{dev}{name}.log",
    conda:
        ENV
    params:
        settings=lambda w: ensembles.settings(w.name, w.dev),
        code=code("evaluation.ensemble"),
    shell:
        stage(
            "evaluation.ensemble",
            "--questions {input.questions:q} --baseline {input.baseline:q} --checksums {input.checksums:q}",
            "--output {output.json:q}",
        )

localrules:
    ensemble,
    table1,
    table3,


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


rule table1:
    input:
        lambda w: experiments.table1_inputs(w.name, w.dev),
    output:
        multiext("results/tables/{dev}{name}/table1", markdown=".md", latex=".tex", csv=".csv"),
    log:
        "logs/tables/{dev}{name}/table1.log",
    conda:
        ENV
    params:
        settings=lambda w: experiments.table1_settings(w.name, w.dev),
        code=code("tables.table1"),
    shell:
        stage("tables.table1", "--output {output.markdown:q}")


rule table3:
    input:
        lambda w: experiments.table3_inputs(w.name, w.dev),
    output:
        multiext("results/tables/{dev}{name}/table3", markdown=".md", latex=".tex", csv=".csv"),
    log:
        "logs/tables/{dev}{name}/table3.log",
    conda:
        ENV
    params:
        settings=lambda w: experiments.table3_settings(w.name, w.dev),
        code=code("tables.table3"),
    shell:
        stage("tables.table3", "--output {output.markdown:q}")


rule sample:
    default_target: True
    input:
        "results/ensemble/sample.json",


rule paper:
    input:
        lambda w: experiments.targets("paper"),

from anchorqa.plan.evidence import split_source


rule questions:
    input:
        source=lambda w: sources.file(split_source(cfg, w.dataset, w.split)),
        checked=lambda w: sources.checked(split_source(cfg, w.dataset, w.split)),
    output:
        "results/questions/{dataset}/{split}.parquet",
    log:
        "logs/questions/{dataset}/{split}.log",
    # A malformed question should stop a run before its long jobs start.
    priority: 40
    conda:
        ENV
    params:
        settings=lambda w: settings(member=split_source(cfg, w.dataset, w.split).member),
        code=code("questions.read"),
    shell:
        reusable("questions.read", "--source {input.source:q} --output {output:q}")

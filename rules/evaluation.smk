from anchorqa.plan.comparisons import inputs_of

ensembles = plan.ensembles


localrules:
    ablation,
    recall,
    ensemble,
    sweep_table,
    table1,
    table3,


rule ensemble:
    input:
        unpack(lambda w: ensembles.inputs(w.name, w.dev)),
    output:
        json=paths.ensemble(),
        csv=paths.ensemble(suffix=".csv"),
        parquet=paths.ensemble(suffix=".parquet"),
    log:
        log_of(paths.ensemble()),
    params:
        settings=lambda w: ensembles.settings(w.name, w.dev),
        code=code("evaluation.ensemble"),
    shell:
        reusable(
            "evaluation.ensemble",
            questions="input.questions",
            baseline="input.baseline",
            checksums="input.checksums",
            output="output.json",
            reads=["input"],
        )


rule overlap:
    input:
        questions=lambda w: ensembles.answered(w.name, w.dev),
        corpora=lambda w: [paths.sentences(name) for name in ensembles.overlap(w.name)["corpora"]],
        train=lambda w: [
            paths.questions(name, "train") for name in ensembles.overlap(w.name)["training_sets"]
        ],
    output:
        "results/overlap/{dev}{name}.json",
    log:
        "logs/overlap/{dev}{name}.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(60),
    params:
        settings=lambda w: settings(**ensembles.overlap(w.name)),
        code=code("evaluation.overlap"),
    shell:
        reusable(
            "evaluation.overlap",
            questions="input.questions",
            corpora="input.corpora",
            train="input.train",
            output="output",
        )


rule table1:
    input:
        lambda w: inputs_of(plan.comparisons.table1(w.name, w.dev)),
    output:
        **paths.table_files("table1"),
    log:
        log_of(paths.table("table1")),
    params:
        settings=lambda w: settings(**plan.comparisons.table1(w.name, w.dev)),
        code=code("comparisons.table1"),
    shell:
        reusable("comparisons.table1", output="output.markdown", reads=["input"])


rule table3:
    input:
        lambda w: inputs_of(plan.comparisons.table3(w.name, w.dev)),
    output:
        **paths.table_files("table3"),
    log:
        log_of(paths.table("table3")),
    params:
        settings=lambda w: settings(**plan.comparisons.table3(w.name, w.dev)),
        code=code("comparisons.table3"),
    shell:
        reusable("comparisons.table3", output="output.markdown", reads=["input"])


rule recall:
    input:
        unpack(lambda w: plan.contexts.recall_inputs(w)),
        facts=lambda w: sources.file(plan.contexts.gold_facts(w.dataset)),
        checked=lambda w: sources.checked(plan.contexts.gold_facts(w.dataset)),
    output:
        paths.recall(dataset="{dataset}{of_split}"),
    log:
        log_of(paths.recall(dataset="{dataset}{of_split}")),
    wildcard_constraints:
        of_split="(/train|/dev|/test)?",
    params:
        settings=lambda w: plan.contexts.recall_settings(w),
        code=code("evaluation.recall"),
    shell:
        reusable(
            "evaluation.recall",
            questions="input.questions",
            facts="input.facts",
            hits="input.hits",
            reranked="input.reranked",
            contexts="input.contexts",
            sentences="input.sentences",
            output="output",
        )


rule ablation:
    input:
        lambda w: inputs_of(plan.comparisons.ablation(w.name)),
    output:
        **paths.table_files("ablation", "dev/{name}"),
    log:
        log_of(paths.table("ablation", "dev/{name}")),
    params:
        settings=lambda w: settings(**plan.comparisons.ablation(w.name)),
        code=code("comparisons.ablation"),
    shell:
        reusable("comparisons.ablation", output="output.markdown", reads=["input"])


rule sweep_table:
    input:
        lambda w: inputs_of(plan.comparisons.sweep(w.name, w.dev)),
    output:
        **paths.table_files("sweep"),
        plot=paths.table("sweep", suffix=".svg"),
    log:
        log_of(paths.table("sweep")),
    params:
        settings=lambda w: settings(**plan.comparisons.sweep(w.name, w.dev)),
        code=code("report.sweep"),
    shell:
        reusable("report.sweep", output="output.markdown", reads=["input"])


rule sample:
    default_target: True
    input:
        paths.report("sample"),


rule paper:
    input:
        lambda w: plan.comparisons.targets("paper"),

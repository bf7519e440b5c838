from anchorqa.plan.linking import evaluated_tables

linking = StepRule("linking.link", plan.linkers.job)


rule mentions:
    input:
        questions=paths.questions(),
        model=lambda w: sources.spacy_model(),
    output:
        paths.mentions(),
    log:
        log_of(paths.mentions()),
    resources:
        mem_mb=growing(2000),
        runtime=growing(60),
    params:
        settings=no_settings,
        code=code("linking.mentions"),
        content=sources.spacy_content,
    shell:
        reusable("linking.mentions", questions="input.questions", model="input.model", output="output")


rule link:
    input:
        unpack(linking.inputs),
    output:
        paths.links(),
    log:
        log_of(paths.links()),
    wildcard_constraints:
        linker=f"{NAME}(@{NAME})?",
    resources:
        gpu=linking.gpu,
        mem_mb=growing(4000),
        runtime=growing(240),
    params:
        settings=linking.settings,
        code=linking.code,
        content=linking.content,
        steps=linking.job,
    shell:
        reusable(
            linking.stage,
            linker="params.steps",
            mentions="input.mentions",
            output="output",
            reads=["input.step_files"],
        )


rule mark_pages:
    input:
        pages=paths.wiki_table("heldout", "{name}.heldout"),
        model=lambda w: sources.spacy_model(),
    output:
        "results/linking/{name}.heldout.parquet",
    log:
        "logs/linking/{name}.heldout.log",
    resources:
        mem_mb=growing(3000),
        runtime=growing(120),
    params:
        settings=no_settings,
        code=code("linking.assessment.mark_pages"),
        content=sources.spacy_content,
    shell:
        reusable("linking.assessment.mark_pages", pages="input.pages", model="input.model", output="output")


rule evaluate_linker:
    input:
        tables=evaluated_tables("{name}.heldout"),
        marked="results/linking/{name}.heldout.parquet",
    output:
        "results/linking/{linker}/{name}/heldout.json",
    log:
        "logs/linking/{linker}/{name}/heldout.log",
    wildcard_constraints:
        linker=NAME,
    resources:
        mem_mb=growing(4000),
        runtime=growing(60),
    params:
        settings=lambda w: plan.linkers.evaluated_settings(w.linker),
        code=code("linking.assessment.heldout"),
    shell:
        reusable("linking.assessment.heldout", tables="input.tables", marked="input.marked", output="output")


rule mark_gold:
    input:
        gold=lambda w: sources.file(plan.linkers.gold(w.linker, w.gold)),
        checked=lambda w: sources.checked(plan.linkers.gold(w.linker, w.gold)),
        model=lambda w: sources.spacy_model(),
    output:
        "results/linking/{linker}/{gold}.parquet",
    log:
        "logs/linking/{linker}/{gold}.log",
    wildcard_constraints:
        linker=NAME,
        gold=NAME,
    resources:
        mem_mb=growing(2000),
        runtime=growing(60),
    params:
        settings=lambda w: settings(member=plan.linkers.gold(w.linker, w.gold).member),
        code=code("linking.assessment.mark_gold"),
        content=sources.spacy_content,
    shell:
        reusable("linking.assessment.mark_gold", gold="input.gold", model="input.model", output="output")


rule evaluate_linker_on_gold:
    input:
        tables=evaluated_tables("{name}"),
        abstracts=paths.wiki_table("abstracts", "{name}"),
        marked="results/linking/{linker}/{gold}.parquet",
    output:
        "results/linking/{linker}/{name}/gold/{gold}.json",
    log:
        "logs/linking/{linker}/{name}/gold/{gold}.log",
    wildcard_constraints:
        linker=NAME,
        gold=NAME,
    resources:
        mem_mb=growing(2000),
        runtime=growing(30),
    params:
        settings=lambda w: plan.linkers.evaluated_settings(w.linker),
        code=code("linking.assessment.gold"),
    shell:
        reusable(
            "linking.assessment.gold",
            tables="input.tables",
            abstracts="input.abstracts",
            marked="input.marked",
            output="output",
        )

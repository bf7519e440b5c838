from anchorqa.plan.evidence import question_settings, split_source


rule questions:
    input:
        source=lambda w: sources.file(split_source(cfg, w.dataset, w.split)),
        checked=lambda w: sources.checked(split_source(cfg, w.dataset, w.split)),
        pandoc=lambda w: ancient(sources.pandoc_for_questions(split_source(cfg, w.dataset, w.split))),
    output:
        questions="results/questions/{dataset}/{split}.parquet",
        own_columns=paths.own_columns(),
    log:
        "logs/questions/{dataset}/{split}.log",
    # A malformed question should stop a run before its long jobs start.
    priority: 40
    params:
        settings=lambda w: question_settings(cfg, w.dataset, w.split),
        code=code("questions.read"),
    shell:
        reusable(
            "questions.read",
            source="input.source",
            output="output.questions",
            own_output="output.own_columns",
        )

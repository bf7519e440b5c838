from anchorqa.plan.job import minutes_for

TO_VECTORS = {"words": "output.words", "entities": "output.entities"}


rule skipgram:
    input:
        articles=paths.wiki_table("articles"),
    output:
        words=paths.wiki_table("skipgram/words"),
        entities=paths.wiki_table("skipgram/entities"),
    log:
        "logs/entities/{wiki}/skipgram.log",
    threads: 16
    resources:
        mem_mb=by_input("articles", base=3000, per_gb=2500),
        runtime=minutes_for("articles", lambda w: plan.wikis.skipgram_minutes(w.wiki)),
    params:
        settings=lambda w: settings(plan.wikis.entry(w.wiki).vectors.skipgram),
        code=code("entities.skipgram"),
    shell:
        reusable("entities.skipgram", articles="input.articles", **TO_VECTORS)


rule pretrained_vectors:
    input:
        file=lambda w: sources.file(plan.wikis.source(w.name, "vectors.pretrained")),
        checked=lambda w: sources.checked(plan.wikis.source(w.name, "vectors.pretrained")),
        articles=paths.wiki_table("articles", "{name}"),
    output:
        words=paths.wiki_table("pretrained/words", "{name}"),
        entities=paths.wiki_table("pretrained/entities", "{name}"),
    log:
        "logs/entities/{name}/pretrained.log",
    resources:
        mem_mb=by_input("file", base=2500, per_gb=2000),
        runtime=by_input("file", base=15, per_gb=15),
    params:
        settings=lambda w: settings(member=plan.wikis.source(w.name, "vectors.pretrained").member),
        code=code("entities.pretrained"),
    shell:
        reusable("entities.pretrained", file="input.file", articles="input.articles", **TO_VECTORS)


rule ntee:
    input:
        articles=paths.wiki_table("articles"),
        words=lambda w: plan.wikis.initial_vectors("words", w.wiki),
        entities=lambda w: plan.wikis.initial_vectors("entities", w.wiki),
    output:
        words=paths.wiki_table("words"),
        entities=paths.wiki_table("entities"),
        projection=paths.wiki_table("projection"),
    log:
        "logs/entities/{wiki}/ntee.log",
    resources:
        mem_mb=by_input("articles", base=3000, per_gb=2500),
        runtime=by_input("articles", base=30, per_gb=30),
    params:
        settings=lambda w: plan.wikis.ntee_settings(w.wiki),
        code=code("entities.ntee"),
    shell:
        reusable(
            "entities.ntee",
            articles="input.articles",
            initial_words="input.words",
            initial_entities="input.entities",
            projection="output.projection",
            **TO_VECTORS,
        )


rule wikidata:
    input:
        file=lambda w: sources.file(plan.wikis.source(w.name, "wikidata")),
        checked=lambda w: sources.checked(plan.wikis.source(w.name, "wikidata")),
        articles=paths.wiki_table("articles", "{name}"),
    output:
        paths.wiki_table("wikidata", "{name}"),
    log:
        "logs/entities/{name}/wikidata.log",
    resources:
        mem_mb=growing(3000),
        runtime=by_input("file", base=15, per_gb=15),
    params:
        settings=lambda w: settings(
            site=plan.wikis.entry(w.name).graph.wikidata_site,
            member=plan.wikis.source(w.name, "wikidata").member,
        ),
        code=code("entities.wikidata"),
    shell:
        reusable("entities.wikidata", file="input.file", articles="input.articles", output="output")


rule graph:
    input:
        unpack(lambda w: plan.wikis.graph_inputs(w.wiki)),
    output:
        paths.wiki_table("graph"),
    log:
        "logs/entities/{wiki}/graph.log",
    threads: 16
    resources:
        mem_mb=by_input("properties", base=2000, per_gb=60_000),
        runtime=by_input("properties", base=15, per_gb=120),
    params:
        settings=lambda w: plan.wikis.graph_settings(w.wiki),
        code=code("entities.graph"),
    shell:
        reusable("entities.graph", properties="input.properties", held_out="input.held_out", output="output")


rule line:
    input:
        graph=paths.wiki_table("graph"),
    output:
        paths.wiki_table("line"),
    log:
        "logs/entities/{wiki}/line.log",
    threads: 16
    resources:
        mem_mb=by_input("graph", base=2000, per_gb=30_000),
        runtime=minutes_for("graph", lambda w: plan.wikis.line_minutes(w.wiki)),
    params:
        settings=lambda w: settings(plan.wikis.entry(w.wiki).line),
        code=code("entities.line"),
    shell:
        reusable("entities.line", graph="input.graph", output="output")


rule neighbourhood:
    input:
        graph=paths.wiki_table("graph"),
    output:
        "results/entities/{wiki}/neighbourhood/{title}.graphml",
    log:
        "logs/entities/{wiki}/neighbourhood/{title}.log",
    resources:
        mem_mb=by_input("graph", base=1000, per_gb=8000),
        runtime=growing(15),
    params:
        settings=lambda w: settings(
            plan.wikis.entry(w.wiki).graph.neighbourhood, title=w.title.replace("_", " ")
        ),
        code=code("entities.neighbourhood"),
    shell:
        reusable("entities.neighbourhood", graph="input.graph", output="output")


rule relatedness:
    input:
        file=lambda w: sources.file(plan.wikis.source(w.wiki, "vectors.relatedness")),
        checked=lambda w: sources.checked(plan.wikis.source(w.wiki, "vectors.relatedness")),
        pages=lambda w: plan.wikis.shared("pages", w.wiki),
        initial=lambda w: plan.wikis.initial_vectors("entities", w.wiki),
        entities=paths.wiki_table("entities"),
        line=paths.wiki_table("line"),
    output:
        "results/entities/{wiki}/relatedness.json",
    log:
        "logs/entities/{wiki}/relatedness.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        settings=lambda w: settings(member=plan.wikis.source(w.wiki, "vectors.relatedness").member),
        code=code("entities.relatedness"),
    shell:
        reusable(
            "entities.relatedness",
            file="input.file",
            initial="input.initial",
            entities="input.entities",
            line="input.line",
            pages="input.pages",
            output="output",
        )

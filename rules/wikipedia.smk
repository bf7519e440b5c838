FROM_SHARDS = {"shards": "input.shards", "pages": "input.pages", "held_out": "input.held_out"}
TO_TABLE = {"output": "output", "memory_mb": "resources.mem_mb"}


rule parse:
    input:
        dumps=lambda w: [sources.file(source) for source in plan.wikis.entry(w.wiki).dump],
        checked=lambda w: sources.checked(*plan.wikis.entry(w.wiki).dump),
    output:
        paths.wiki_table("shards/{shard}-of-{shards}"),
    log:
        "logs/wikipedia/{wiki}/shards/{shard}-of-{shards}.log",
    wildcard_constraints:
        wiki=plan.wikis.pattern(from_corpus=False),
        shard=r"[1-9]\d*",
        shards=r"[1-9]\d*",
    threads: 16
    resources:
        mem_mb=lambda w, threads, attempt: (500 + 250 * threads) * attempt,
        runtime=growing(240),
    params:
        settings=lambda w: plan.wikis.shard_settings(w.wiki, int(w.shard), int(w.shards)),
        code=code("wikipedia.parse"),
    shell:
        reusable("wikipedia.parse", dumps="input.dumps", output="output")


rule corpus_as_wiki:
    input:
        sentences=lambda w: paths.sentences(plan.wikis.entry(w.wiki).corpus),
    output:
        paths.wiki_table("shards/1-of-1"),
    log:
        "logs/wikipedia/{wiki}/shards/1-of-1.log",
    wildcard_constraints:
        wiki=plan.wikis.pattern(from_corpus=True),
    resources:
        mem_mb=growing(2000),
        runtime=growing(120),
    params:
        settings=no_settings,
        code=code("retrieval.as_wiki"),
    shell:
        reusable("retrieval.as_wiki", sentences="input.sentences", output="output")


rule pages:
    input:
        shards=lambda w: plan.wikis.parsed(w.wiki)["shards"],
    output:
        pages=paths.wiki_table("pages"),
        redirects=paths.wiki_table("redirects"),
    log:
        "logs/wikipedia/{wiki}/pages.log",
    wildcard_constraints:
        wiki=NAME,
    threads: 8
    resources:
        mem_mb=growing(4000),
        runtime=growing(60),
    params:
        settings=no_settings,
        code=code("wikipedia.pages"),
    shell:
        reusable(
            "wikipedia.pages",
            shards="input.shards",
            pages="output.pages",
            redirects="output.redirects",
            memory_mb="resources.mem_mb",
        )


rule held_out_titles:
    input:
        pages=paths.wiki_table("pages", "{name}"),
    output:
        paths.wiki_table("titles", "{name}.heldout"),
    log:
        "logs/wikipedia/{name}.heldout/titles.log",
    resources:
        mem_mb=growing(1000),
        runtime=growing(30),
    params:
        settings=lambda w: settings(plan.wikis.entry(w.name).held_out),
        code=code("wikipedia.heldout"),
    shell:
        reusable("wikipedia.heldout", pages="input.pages", output="output")


rule articles:
    input:
        unpack(lambda w: plan.wikis.parsed(w.wiki)),
    output:
        paths.wiki_table("articles"),
    log:
        "logs/wikipedia/{wiki}/articles.log",
    threads: 8
    resources:
        mem_mb=growing(4000),
        runtime=growing(120),
    params:
        settings=lambda w: settings(held_out=False),
        code=code("wikipedia.articles"),
    shell:
        reusable("wikipedia.articles", **FROM_SHARDS, **TO_TABLE)


use rule articles as lists with:
    output:
        paths.wiki_table("lists"),
    log:
        "logs/wikipedia/{wiki}/lists.log",
    params:
        settings=lambda w: settings(held_out=False, kind="list"),
        code=code("wikipedia.articles"),


rule abstracts:
    input:
        unpack(lambda w: plan.wikis.parsed(w.wiki)),
    output:
        paths.wiki_table("abstracts"),
    log:
        "logs/wikipedia/{wiki}/abstracts.log",
    threads: 8
    resources:
        mem_mb=growing(4000),
        runtime=growing(120),
    params:
        settings=no_settings,
        code=code("wikipedia.abstracts"),
    shell:
        reusable("wikipedia.abstracts", **FROM_SHARDS, **TO_TABLE)


rule anchors:
    input:
        unpack(lambda w: plan.wikis.parsed(w.wiki)),
    output:
        paths.wiki_table("anchors"),
    log:
        "logs/wikipedia/{wiki}/anchors.log",
    threads: 8
    resources:
        mem_mb=growing(4000),
        runtime=growing(120),
    params:
        settings=no_settings,
        code=code("wikipedia.anchors"),
    shell:
        reusable("wikipedia.anchors", **FROM_SHARDS, **TO_TABLE)


rule names:
    input:
        pages=lambda w: plan.wikis.shared("pages", w.wiki),
        articles=paths.wiki_table("articles"),
        anchors=paths.wiki_table("anchors"),
    output:
        paths.wiki_table("names"),
    log:
        "logs/wikipedia/{wiki}/names.log",
    threads: 8
    resources:
        mem_mb=growing(4000),
        runtime=growing(120),
    params:
        settings=no_settings,
        code=code("wikipedia.names"),
    shell:
        reusable(
            "wikipedia.names",
            pages="input.pages",
            articles="input.articles",
            anchors="input.anchors",
            **TO_TABLE,
        )


rule properties:
    input:
        unpack(lambda w: plan.wikis.parsed(w.wiki)),
    output:
        paths.wiki_table("properties"),
    log:
        "logs/wikipedia/{wiki}/properties.log",
    threads: 8
    resources:
        mem_mb=growing(4000),
        runtime=growing(120),
    params:
        settings=no_settings,
        code=code("wikipedia.properties"),
    shell:
        reusable("wikipedia.properties", **FROM_SHARDS, **TO_TABLE)


use rule articles as held_out_articles with:
    output:
        paths.wiki_table("heldout"),
    log:
        "logs/wikipedia/{wiki}/heldout.log",
    wildcard_constraints:
        wiki=rf"{NAME}\.heldout",
    params:
        settings=lambda w: settings(held_out=True),
        code=code("wikipedia.articles"),

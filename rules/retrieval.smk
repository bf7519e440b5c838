from anchorqa.plan.retrieval import Search


rule corpus:
    input:
        files=lambda w: [sources.file(source) for source in retrieval.files(w.corpus)],
        checked=lambda w: sources.checked(*retrieval.files(w.corpus)),
    output:
        "results/corpora/{corpus}/sentences.parquet",
    log:
        "logs/corpora/{corpus}/sentences.log",
    wildcard_constraints:
        corpus=retrieval.pattern(from_wiki=False),
    priority: 30
    conda:
        ENV
    params:
        settings=lambda w: settings(
            members=[source.member for source in retrieval.files(w.corpus)],
            prose=retrieval.corpus(w.corpus).prose,
        ),
        code=code("retrieval.corpus"),
    shell:
        stage("retrieval.corpus", "--files {input.files:q} --output {output:q}")


rule wiki_corpus:
    input:
        lambda w: f"results/wikipedia/{retrieval.corpus(w.corpus).wiki}/articles.parquet",
    output:
        "results/corpora/{corpus}/sentences.parquet",
    log:
        "logs/corpora/{corpus}/sentences.log",
    wildcard_constraints:
        corpus=retrieval.pattern(from_wiki=True),
    conda:
        ENV
    resources:
        mem_mb=growing(2000),
        runtime=growing(120),
    params:
        settings=lambda w: settings(part=retrieval.corpus(w.corpus).part),
        code=code("retrieval.wiki"),
    shell:
        stage("retrieval.wiki", "--articles {input:q} --output {output:q}")


rule index:
    input:
        sentences="results/corpora/{corpus}/sentences.parquet",
        java=ancient(JAVA),
    output:
        directory("results/corpora/{corpus}/index"),
    log:
        "logs/corpora/{corpus}/index.log",
    conda:
        ENV
    resources:
        mem_mb=growing(3000),
        runtime=growing(120),
    params:
        settings=no_settings,
        code=code("retrieval.index"),
        java=sources.java,
    shell:
        stage(
            "retrieval.index",
            "--sentences {input.sentences:q} --java {params.java:q} --output {output:q}",
        )


rule search:
    input:
        questions="results/questions/{dataset}/{split}.parquet",
        sentences="results/corpora/{corpus}/sentences.parquet",
        index_dir="results/corpora/{corpus}/index",
        links=lambda w: (
            f"results/links/{w.within.split('/')[1]}/{w.dataset}/{w.split}.parquet" if w.within else []
        ),
        java=ancient(JAVA),
    output:
        r"results/hits/{corpus}/{within,(linked/[^/]+/)?}top{depth,\d+}/{dataset}/{split}.parquet",
    log:
        "logs/hits/{corpus}/{within}top{depth}/{dataset}/{split}.log",
    conda:
        ENV
    threads: 16
    resources:
        mem_mb=growing(4000),
        runtime=growing(120),
    params:
        settings=retrieval.search_settings,
        code=code("retrieval.search"),
        java=sources.java,
    shell:
        stage(
            "retrieval.search",
            "--questions {input.questions:q} --sentences {input.sentences:q} --index {input.index_dir:q}",
            "--links {input.links:q} --java {params.java:q} --output {output:q}",
        )


rule bm25:
    input:
        questions="results/questions/{dataset}/{split}.parquet",
        hits=lambda w: [Search(corpus).hits(w.dataset, w.split) for corpus in w.corpora.split("+")],
        java=ancient(JAVA),
    output:
        "results/predictions/bm25/{corpora,[^/]+}/{dataset}/{split}.parquet",
    log:
        "logs/predictions/bm25/{corpora}/{dataset}/{split}.log",
    conda:
        ENV
    resources:
        mem_mb=growing(3000),
        runtime=growing(30),
    params:
        settings=no_settings,
        code=code("retrieval.bm25"),
        java=sources.java,
    shell:
        stage(
            "retrieval.bm25",
            "--questions {input.questions:q} --hits {input.hits:q} --java {params.java:q} --output {output:q}",
        )

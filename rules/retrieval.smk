from anchorqa.plan.evidence import corpus_files, hits, search_settings


rule corpus:
    input:
        files=lambda w: [sources.file(source) for source in corpus_files(cfg, w.corpus)],
        checked=lambda w: sources.checked(*corpus_files(cfg, w.corpus)),
    output:
        "results/corpora/{corpus}/sentences.parquet",
    log:
        "logs/corpora/{corpus}/sentences.log",
    priority: 30
    conda:
        ENV
    params:
        settings=lambda w: settings(members=[source.member for source in corpus_files(cfg, w.corpus)]),
        code=code("retrieval.corpus"),
    shell:
        stage("retrieval.corpus", "--files {input.files:q} --output {output:q}")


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
        mem_mb=3000,
        runtime=120,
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
        java=ancient(JAVA),
    output:
        r"results/hits/{corpus}/top{depth,\d+}/{dataset}/{split}.parquet",
    log:
        "logs/hits/{corpus}/top{depth}/{dataset}/{split}.log",
    conda:
        ENV
    threads: 16
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        settings=lambda w: search_settings(cfg, w.corpus, w.depth),
        code=code("retrieval.search"),
        java=sources.java,
    shell:
        stage(
            "retrieval.search",
            "--questions {input.questions:q} --sentences {input.sentences:q} --index {input.index_dir:q}",
            "--java {params.java:q} --output {output:q}",
        )


rule bm25:
    input:
        questions="results/questions/{dataset}/{split}.parquet",
        hits=lambda w: hits(w.corpora.split("+"), w.dataset, w.split),
        java=ancient(JAVA),
    output:
        "results/predictions/bm25/{corpora,[^/]+}/{dataset}/{split}.parquet",
    log:
        "logs/predictions/bm25/{corpora}/{dataset}/{split}.log",
    conda:
        ENV
    resources:
        mem_mb=3000,
        runtime=30,
    params:
        settings=no_settings,
        code=code("retrieval.bm25"),
        java=sources.java,
    shell:
        stage(
            "retrieval.bm25",
            "--questions {input.questions:q} --hits {input.hits:q} --java {params.java:q} --output {output:q}",
        )

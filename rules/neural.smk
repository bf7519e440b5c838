# Dense retrieval and reranking.
from anchorqa.plan.models import MODEL_THREADS, checked_model

reranking = StepRule("retrieval.rerank", plan.retrieval.rerank_job)


rule embed:
    input:
        model=lambda w: checked_model(plan.retrieval.encoder(w.encoder).model_folder),
        sentences=paths.sentences(),
    output:
        paths.vectors(),
    log:
        log_of(paths.vectors()),
    threads: MODEL_THREADS
    resources:
        gpu=1,
        mem_mb=growing(4000),
        runtime=growing(60),
    params:
        settings=lambda w: settings(**plan.retrieval.encoder(w.encoder).of_sentences),
        code=code("retrieval.embed"),
        content=lambda w: content_of_own(plan.retrieval.encoder(w.encoder).model_folder),
    shell:
        reusable(
            "retrieval.embed",
            model="input.model",
            sentences="input.sentences",
            shard="wildcards.shard",
            output="output",
        )


rule dense_index:
    input:
        vectors=lambda w: plan.retrieval.vectors(w.corpus, w.encoder),
    output:
        directory(paths.dense_index()),
    log:
        log_of(paths.dense_index()),
    threads: 16
    resources:
        # An exact index holds all the vectors, and for a moment twice as it grows.
        mem_mb=by_input("vectors", base=3000, per_gb=2500),
        runtime=growing(120),
    params:
        settings=lambda w: settings(factory=plan.retrieval.encoder(w.encoder).index),
        code=code("retrieval.dense_index"),
    shell:
        reusable("retrieval.dense_index", shards="input", output="output")


use rule search as dense_search with:
    wildcard_constraints:
        way="dense/[^/]+/",
    resources:
        gpu=1,
        mem_mb=by_input("step_files", base=4000, per_gb=1200),
        runtime=growing(60),


rule rerank:
    input:
        unpack(reranking.inputs),
    output:
        paths.reranked(),
    log:
        log_of(paths.reranked()),
    threads: reranking.threads
    resources:
        gpu=reranking.gpu,
        mem_mb=growing(4000),
        runtime=growing(60),
    params:
        settings=reranking.settings,
        code=reranking.code,
        content=reranking.content,
        steps=reranking.job,
    shell:
        reusable(
            reranking.stage,
            reranker="params.steps",
            questions="input.questions",
            hits="input.hits",
            shard="wildcards.shard",
            output="output",
            reads=["input.step_files"],
        )

from anchorqa.documents.formats import PANDOC
from anchorqa.retrieval.settings import Unit, WikiPart


# Compute nodes often have no network.
localrules:
    pandoc,


rule pandoc:
    output:
        directory(PANDOC),
    log:
        "logs/pandoc.log",
    priority: 30
    params:
        settings=lambda w: settings(package="pandoc", version="3.12.*", marker="bin/pandoc", marker_only=True),
        code="none",
    shell:
        stage("sources.conda", output="output")


rule corpus:
    input:
        files=lambda w: [sources.file(source) for source in plan.retrieval.corpus(w.corpus).files],
        checked=lambda w: sources.checked(*plan.retrieval.corpus(w.corpus).files),
        pandoc=lambda w: ancient(sources.pandoc_for(plan.retrieval.corpus(w.corpus).files)),
    output:
        paths.sentences(),
    log:
        log_of(paths.sentences()),
    wildcard_constraints:
        corpus=plan.retrieval.pattern(from_wiki=False),
    priority: 30
    params:
        settings=lambda w: settings(
            plan.retrieval.corpus(w.corpus).only(Unit),
            members=[source.member for source in plan.retrieval.corpus(w.corpus).files],
            prose=plan.retrieval.corpus(w.corpus).prose,
        ),
        code=code("retrieval.corpus"),
    shell:
        reusable("retrieval.corpus", files="input.files", output="output")


rule wiki_corpus:
    input:
        articles=lambda w: paths.wiki_table("articles", plan.retrieval.corpus(w.corpus).wiki),
        lists=lambda w: paths.wiki_table("lists", plan.retrieval.corpus(w.corpus).wiki),
    output:
        paths.sentences(),
    log:
        log_of(paths.sentences()),
    wildcard_constraints:
        corpus=plan.retrieval.pattern(from_wiki=True),
    resources:
        mem_mb=growing(2000),
        runtime=growing(120),
    params:
        settings=lambda w: settings(plan.retrieval.corpus(w.corpus).only(WikiPart)),
        code=code("retrieval.wiki"),
    shell:
        reusable("retrieval.wiki", articles="input.articles", lists="input.lists", output="output")

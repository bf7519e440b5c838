import os

from anchorqa.plan.sources import JAVA, SPACY_MODEL

os.environ.update(sources.environment())


# Compute nodes often have no network.
localrules:
    download,
    java,
    spacy_model,


rule download:
    output:
        "resources/downloads/{source}",
    log:
        "logs/downloads/{source}.log",
    priority: 100
    resources:
        connections=1,
    params:
        settings=lambda w: settings(url=sources.named(w.source).location),
        # Never a reason to download again: what lies on disk is verified by the next rule.
        code="none",
        sha256=lambda w: Untracked(sources.named(w.source).sha256 or ""),
        config_keys=lambda w: Untracked(sources.keys(w.source)),
    shell:
        stage("sources.download", output="output", sha256="params.sha256", keys="params.config_keys")


rule checksum:
    input:
        file=lambda w: sources.file(sources.named(w.source)),
    output:
        "results/sources/{source}.json",
    log:
        "logs/sources/{source}.log",
    priority: 50
    params:
        settings=lambda w: settings(**sources.named(w.source).model_dump(exclude={"member"})),
        code="none",
        content=lambda w: sources.content(sources.named(w.source)),
        config_keys=lambda w: Untracked(sources.keys(w.source)),
    shell:
        reusable("sources.checksum", file="input.file", output="output", keys="params.config_keys")


rule java:
    output:
        directory(JAVA),
    log:
        "logs/java.log",
    priority: 10
    params:
        # Nothing here is tracked: a rerun of this rule would hide changes to the jobs that take it as ancient.
        settings=no_settings,
        code="none",
        own=lambda w: Untracked(sources.own_java() or ""),
    shell:
        stage("sources.java", output="output", own="params.own")


rule spacy_model:
    output:
        directory(SPACY_MODEL),
    log:
        "logs/spacy_model.log",
    priority: 10
    params:
        settings=lambda w: settings(
            package="spacy-model-en_core_web_sm",
            version="3.8.*",
            marker="**/en_core_web_sm-*/config.cfg",
            key="spacy_model",
        ),
        code="none",
    shell:
        stage("sources.conda", output="output")

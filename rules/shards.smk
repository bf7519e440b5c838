from anchorqa.plan.steps import shards_of


localrules:
    gather,


rule gather:
    input:
        lambda w: [f"results/{w.table}{shard}.parquet" for shard in shards_of(int(w.shards))],
    output:
        r"results/{table,(hits|predictions|reranked)/.+}.of{shards,\d+}.parquet",
    log:
        "logs/{table}.of{shards}.log",
    params:
        settings=no_settings,
        code=code("runtime.shards"),
    shell:
        reusable("runtime.shards", shards="input", output="output")

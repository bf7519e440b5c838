"""The built-in kinds. A kind is one way to do a job in the chain, and its own module describes it.

They are named here as text, so that a job imports only the kind that it runs.
"""

KINDS = {
    "linker": {
        "built-in": "anchorqa.linking.built_in:BuiltIn",
        "function": "anchorqa.linking.function:Function",
        "table": "anchorqa.linking.ready:Ready",
    },
    "retriever": {
        "bm25": "anchorqa.retrieval.lexical:Lexical",
        "dense": "anchorqa.retrieval.dense:Dense",
        "joining": "anchorqa.retrieval.joining:Joining",
    },
    "reranker": {
        "cross_encoder": "anchorqa.retrieval.cross_encoder:CrossEncoder",
    },
    "source": {
        "abstracts": "anchorqa.contexts.abstracts:Abstracts",
        "pool": "anchorqa.contexts.pooled:Pool",
        "sentences": "anchorqa.contexts.sentences:Sentences",
    },
    "follower": {
        "links": "anchorqa.contexts.hops.links:Links",
        "search": "anchorqa.contexts.hops.second_search:SecondSearch",
    },
    "reader": {
        "bm25": "anchorqa.reader.kinds.bm25:Bm25",
        "encoder": "anchorqa.reader.kinds.encoder:Encoder",
        "gpt": "anchorqa.reader.kinds.gpt:Gpt",
        "nli": "anchorqa.reader.kinds.nli:Nli",
        "prompted": "anchorqa.reader.kinds.prompted:Prompted",
        "server": "anchorqa.reader.kinds.server:Served",
        "similarity": "anchorqa.reader.kinds.similarity:Similarity",
        "table": "anchorqa.reader.kinds.table:Table",
    },
}

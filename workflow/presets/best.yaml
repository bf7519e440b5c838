corpora:
  best_wikipedia: {wiki: default}

linkers:
  best_commonness: {weights: {commonness: 1, salience: 0, similarity: 0, coherence: 0}, floor: 0}

evidence:
  best_none: {k: 0}
  best_bm25: &bm25 {k: 3}
  best_abstracts: &abstracts
    <<: *bm25
    linker: default
    abstract_order: use
    abstract_sentences: 1
    max_abstracts: 1
    abstract_share: 0.3
  best_random: {<<: *abstracts, random_abstracts: true}
  best_commonness: {<<: *abstracts, linker: best_commonness}
  best_wikipedia: &wikipedia {<<: *bm25, extra_corpora: [best_wikipedia]}
  best_articles: {<<: *bm25, linker: default, max_abstracts: 0, linked_articles: best_wikipedia}
  best_dense: &dense {<<: *wikipedia, dense: {skip: [best_wikipedia]}}
  best_reranked: {<<: *dense, rerank: {depth: 8, max_length: 128, shards: {dev: 1, test: 3}}}

readers:
  best_base: &flan
    kind: prompted
    model: google/flan-t5-base
    max_length: 192
    prompt: {score: letter, rotations: 1}

ablations:
  best:
    reader: best_base
    datasets: [arc_easy, arc_challenge, openbookqa]
    rows:
      - {label: No context, evidence: best_none}
      - {label: BM25, evidence: best_bm25}
      - {label: + abstracts, evidence: best_abstracts}
      - {label: + random abstracts, evidence: best_random, against: + abstracts}
      - {label: + abstracts by commonness alone, evidence: best_commonness, against: + abstracts}
      - {label: + sentences of linked articles, evidence: best_articles, against: BM25}
      - {label: + Wikipedia sentences, evidence: best_wikipedia, against: BM25}
      - {label: + dense, evidence: best_dense}
      - {label: + reranking, evidence: best_reranked}

# Flan-T5-large, untrained, reading reranked sentences.
#   anchorqa run results/ensemble/best_arc_challenge.json --configfile workflow/presets/best.yaml
# Flan was trained on a collection that holds ARC's test questions with their answers, so its accuracy there
# proves nothing. knowledge.yaml has a recipe without that fault. docs/results.md has the figures of both.

corpora:
  best_wikipedia: {wiki: default}

datasets:  # bring these two files yourself, under data_dir
  qasc: {dev: other-questions/qasc-dev.jsonl, corpora: [arc], wiki: default}
  mmlu: {test: other-questions/mmlu-conceptual-physics.csv, corpora: [arc], wiki: default}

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
  best_articles: {<<: *bm25, linker: default, max_abstracts: 0, linked_articles: best_wikipedia}
  best_wikipedia: &wikipedia {<<: *bm25, extra_corpora: [best_wikipedia]}
  # Millions of sentences take a CPU hours to encode, so those corpora are left to BM25.
  best_dense: &dense {<<: *wikipedia, dense: {skip: [arc, best_wikipedia]}}
  best_reranked: {<<: *dense, rerank: {depth: 8, max_length: 128, shards: {dev: 2, test: 4}}}

readers:
  best_base: &base
    kind: prompted
    model: google/flan-t5-base
    evidence: best_reranked
    max_length: 192
    prompt: {score: letter, rotations: 1}
  best_large: &large {<<: *base, model: google/flan-t5-large, shards: {dev: 6, test: 12}}
  best_large_closed: {<<: *large, evidence: best_none, shards: 2}
  best_large_rotated: {<<: *large, prompt: {score: letter}}
  best_base_rotated: {<<: *base, prompt: {score: letter}}
  best_nli: {kind: nli, model: cross-encoder/nli-deberta-v3-xsmall, evidence: best_reranked, max_length: 96}
  # The best recipe with no instruction-tuned model adds these to the default's reader.
  best_trained: &trained {evidence: best_wikipedia, max_length: 128}
  best_pooled: {<<: *trained, train_on: [arc_challenge, arc_easy, openbookqa]}
  best_bm25: {kind: bm25, evidence: best_wikipedia}

ensembles:
  best_arc_easy: {dataset: arc_easy, members: &members [{reader: best_large}]}
  best_arc_challenge: {dataset: arc_challenge, members: *members}
  best_openbookqa: {dataset: openbookqa, members: *members}
  best_qasc: {dataset: qasc, members: *members}
  best_mmlu: {dataset: mmlu, members: *members}
  best_qasc_closed: {dataset: qasc, members: &closed [{reader: best_large_closed}]}
  best_mmlu_closed: {dataset: mmlu, members: *closed}
  best_rotated: {dataset: arc_challenge, members: [{reader: best_large_rotated}]}
  best_mixed:  # the other candidate on dev
    dataset: arc_challenge
    members: [{reader: best_large}, {reader: best_base_rotated}, {reader: best_nli}, {reader: bm25}]
  best_trained_arc_easy:
    dataset: arc_easy
    members: [{reader: retrieved}, {reader: best_trained}, {reader: best_bm25}]
  best_trained_arc_challenge:
    dataset: arc_challenge
    members: &pooled [{reader: pooled_retrieved}, {reader: best_pooled}, {reader: best_bm25}]
  best_trained_openbookqa: {dataset: openbookqa, members: *pooled}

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

# Outside knowledge against a closed book, with models that are not known to have seen the test.
#   anchorqa run results/ensemble/knowledge_arc_easy{,_closed}.json --configfile workflow/presets/knowledge.yaml
#   anchorqa compare knowledge_arc_easy_closed knowledge_arc_easy
# Each ensemble has a closed-book baseline with the same models, NAME_closed. docs/results.md has the figures.

datasets:
  qasc:
    dev:
      url: https://ai2-public-datasets.s3.amazonaws.com/qasc/qasc_dataset.tar.gz
      sha256: a7b3f2244f768974c609fd621346c931a72715609f171cb5544fc1da2a2ad55c
      member: QASC_Dataset/dev.jsonl
    corpora: [arc]
    library: [default_wikipedia]
    wiki: default
  mmlu:
    test:
      url:
        - https://people.eecs.berkeley.edu/~hendrycks/data.tar
        - https://huggingface.co/datasets/cais/mmlu/resolve/main/data.tar
      sha256: bec563ba4bac1d6aaf04141cd7d1605d7a5ca833e38f994051e818489592989b
      member: data/test/conceptual_physics_test.csv
    corpora: [arc]
    library: [default_wikipedia]
    wiki: default

evidence:
  knowledge_none: {k: 0}
  # The best sentences for the question, out of each option's first hits in every corpus.
  knowledge_pooled: {k: 6, library: true, pool: {max_length: 64}}
  # The data set's own corpora alone, by meaning as well as by words. ARC's is too large for a CPU to encode.
  knowledge_book: {k: 5, dense: {skip: [arc], max_length: 64}, pool: {max_length: 64}}
  # The rows of the ablation. Each keeps the six best sentences of its pool, so all are read alike.
  knowledge_own: &own {k: 3, pool: {max_length: 64, sentences: 6}}
  knowledge_unlinked: {<<: *own, extra_corpora: [default_wikipedia]}
  knowledge_joined: &joined
    <<: *own
    linker: default
    max_abstracts: 0
    linked_articles: default_wikipedia
    joining: {neighbours: 0}
  knowledge_neighbours: {<<: *joined, joining: {neighbours: 3}}

readers:
  # Three views of one untrained language model.
  knowledge_closed:
    kind: prompted
    model: HuggingFaceTB/SmolLM2-360M
    evidence: knowledge_none
    max_length: 256
    prompt: {unfinished: "{context}\n\n{question}"}
  knowledge_free: {extends: knowledge_closed, prompt: {question: false, unfinished: null}}
  knowledge_reading:
    extends: knowledge_closed
    evidence: knowledge_pooled
    max_length: 160
    prompt: {best_last: true}
  # The same model with an adapter, trained on relevant, irrelevant and absent evidence.
  knowledge_tuned:
    extends: knowledge_closed
    evidence: knowledge_book
    max_length: 72
    prompt: {best_last: true, normalise: tokens}
    lora: {rank: 16}
    train_on: [openbookqa]
    epochs: 1
    max_questions: 2000
    max_dev_questions: 16
    batch_size: 8
    learning_rate: 4.0e-4
    mix: {irrelevant: 0.1, absent: 0.1}
  knowledge_tuned_closed: {extends: knowledge_tuned, evidence: knowledge_none, mix: null}
  # A sentence encoder's cosine of each option with the question, or with the evidence.
  knowledge_near: {kind: similarity, evidence: knowledge_none}
  knowledge_support: {kind: similarity, evidence: knowledge_pooled}
  knowledge_book_support: {kind: similarity, evidence: knowledge_book}

ensembles:
  knowledge_arc_easy:
    dataset: arc_easy
    members: &open
      - {reader: knowledge_closed}
      - {reader: knowledge_free}
      - {reader: knowledge_near}
      - {reader: knowledge_support}
      - {reader: knowledge_reading}
    logit: {}
  knowledge_arc_easy_closed:
    dataset: arc_easy
    members: &closed [{reader: knowledge_closed}, {reader: knowledge_free}, {reader: knowledge_near}]
    logit: {}
  knowledge_arc_challenge: {dataset: arc_challenge, members: *open, logit: {}}
  knowledge_arc_challenge_closed: {dataset: arc_challenge, members: *closed, logit: {}}
  knowledge_openbookqa:
    dataset: openbookqa
    members:
      - {reader: knowledge_closed}
      - {reader: knowledge_free}
      - {reader: knowledge_near}
      - {reader: knowledge_book_support}
      - {reader: knowledge_tuned}
    logit: {}
  knowledge_openbookqa_closed:
    dataset: openbookqa
    members:
      - {reader: knowledge_closed}
      - {reader: knowledge_free}
      - {reader: knowledge_near}
      - {reader: knowledge_tuned_closed}
    logit: {}
  # Nothing is fitted or chosen on these two.
  knowledge_qasc: {dataset: qasc, members: *open, borrow: knowledge_arc_easy}
  knowledge_qasc_closed: {dataset: qasc, members: *closed, borrow: knowledge_arc_easy_closed}
  knowledge_mmlu: {dataset: mmlu, members: *open, borrow: knowledge_arc_easy}
  knowledge_mmlu_closed: {dataset: mmlu, members: *closed, borrow: knowledge_arc_easy_closed}

ablations:  # results/tables/dev/knowledge/ablation.md
  knowledge:
    reader: knowledge_support
    datasets: [arc_easy, arc_challenge, openbookqa]
    with_train: true
    rows:
      - {label: No evidence, evidence: knowledge_none}
      - {label: The data set's corpora, evidence: knowledge_own}
      - {label: &control + the wiki without links, evidence: knowledge_unlinked}
      - {label: + joining sentences instead, evidence: knowledge_joined, against: *control}
      - {label: + those of LINE's neighbours, evidence: knowledge_neighbours, against: *control}

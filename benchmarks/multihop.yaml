# Multi-hop questions. multihop.py copies this into its folder, and docs/results.md has the commands.
corpora:
  2wiki: {files: [2wiki-passages.jsonl], prose: true}
  2wiki_simple: {files: [2wiki-passages.jsonl, simplewiki.jsonl], prose: true}
  musique: {files: [musique-passages.jsonl], prose: true}

datasets:
  2wiki: {dev: 2wiki-choice-dev.jsonl, test: 2wiki-choice-test.jsonl, corpora: [2wiki], gold_facts: 2wiki-gold.jsonl}
  2wiki_simple: {extends: 2wiki, corpora: [2wiki_simple]}
  2wiki_open: {extends: 2wiki, dev: 2wiki-open-dev.jsonl, test: 2wiki-open-test.jsonl}
  musique: {dev: musique-dev.jsonl, test: musique-test.jsonl, corpora: [musique], gold_facts: musique-gold.jsonl}

evidence:
  second_search: {extends: default_pooled, follow: {kind: search}}
  # These two have the weights that `fit_hops.py default_chains --without SIGNAL...` prints.
  without_similarity:
    extends: default_chains
    follow:
      start_weights:
        {bias: -4.49, coherence: 1.07, commonness: 1.91, frequency: -0.65, hit: 2.59, name: 3.72, option: 1.4,
         question_cosine: 0.0, similarity: 0.0, title: 0.8, words: 1.23}
      hop_weights:
        {bias: -6.9, coherence: 1.97, commonness: 2.33, cue_cosine: 0.0, depth: -2.05, first_sentence: 1.32, frequency: -0.98,
         hit: 2.42, name: 2.32, option: 2.25, question_cosine: 0.0, rank: 1.86, score: 0.91, similarity: 0.0,
         source_cosine: 0.0, title: 1.05, words: 2.75}
  without_line:
    extends: default_chains
    follow:
      start_weights:
        {bias: -5.23, coherence: 0.0, commonness: 2.26, frequency: -0.56, hit: 2.35, name: 3.5, option: 1.36,
         question_cosine: 2.8, similarity: 0.0, title: 0.43, words: 0.61}
      hop_weights:
        {bias: -8.55, coherence: 0.0, commonness: 3.21, cue_cosine: 2.62, depth: -2.01, first_sentence: 1.24,
         frequency: -0.88, hit: 1.67, name: 2.45, option: 2.02, question_cosine: 4.84, rank: 2.0, score: 0.47,
         similarity: 0.0, source_cosine: 0.71, title: 0.6, words: 1.55}

ensembles:
  2wiki_open: {dataset: 2wiki_open, members: [{reader: default_reading}]}
  2wiki_open_search: {dataset: 2wiki_open, members: [{reader: default_reading, evidence: default_pooled}]}
  musique: {dataset: musique, members: [{reader: default_reading}]}

ablations:
  links:
    reader: default_reading
    datasets: [2wiki]
    rows:
      - {label: Search, evidence: default_pooled}
      - {label: Second search, evidence: second_search}
      - {label: Links, evidence: default_chains}
      - {label: Without context similarity, evidence: without_similarity, against: Links}
      - {label: Without LINE, evidence: without_line, against: Links}

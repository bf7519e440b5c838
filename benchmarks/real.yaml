# The default settings on local files: snakemake TARGET --configfile benchmarks/real.yaml --config data_dir=DIR
# docs/results.md describes the files.
data_dir: ../shared/data

wikis:
  default:
    dump:
      - wikipedia/enwiki-excerpt.xml.bz2
      - wikipedia/schools-converted.xml.bz2
    vectors:
      relatedness: linking/wikipediaSimilarity353.csv
  large:
    dump:  # the last two have no links, so they come last
      - wikipedia/enwiki-excerpt.xml.bz2
      - wikipedia/schools-converted.xml.bz2
      - wikipedia/enwiki-science-converted.xml.bz2
      - wikipedia/simplewiki-2021-converted.xml.bz2
    vectors:
      skipgram: {dimensions: 128, window: 5, epochs: 1, subsample: 2.0e-5, rate: 0.05, anchor_words: true}
    line: {dimensions: 64, samples_per_node: 2000}

linkers:
  default:
    gold:
      spotlight: linking/spotlight.jsonl

corpora:
  openstax:
    files: [corpora/openstax.txt]
  school_books:  # CK-12 is for non-commercial use only
    files: [corpora/ck12.txt.bz2, corpora/siyavula.txt.bz2]
  siyavula:
    files: [corpora/siyavula.txt.bz2]
  ck12_sections:
    files: [corpora/ck12-sections.jsonl.bz2]
    passage_words: 50
  large_wikipedia:
    wiki: large
  large_passages:
    {wiki: large, passage_words: 50}
  openbook:
    files:
      - path: &openbookqa openbookqa/OpenBookQA-V1-Sep2018.zip
        member: OpenBookQA-V1-Sep2018/Data/Main/openbook.txt

evidence:
  default_articles:
    extra_corpora: [ck12_sections, large_passages]
  trivia_unlinked: &trivia {k: 2, pool: {max_length: 96, by_words: true}}
  trivia_linked: {<<: *trivia, linker: default, linked_articles: large_passages, max_abstracts: 0}

ensembles:
  # The default ensembles without their trained member.
  arc_challenge_untrained:
    dataset: arc_challenge
    members:
      [{reader: strong_closed}, {reader: strong_checking, evidence: default_article_chains}, {reader: bm25, evidence: default_articles}]
    logit: {}
  arc_easy_untrained:
    dataset: arc_easy
    members: &untrained [{reader: strong_closed}, {reader: strong_checking}, {reader: bm25, evidence: default_articles}]
    logit: {}
  openbookqa_untrained: {dataset: openbookqa, members: *untrained, logit: {}}
  # The readers of evidence in these two have as many tokens.
  trivia:
    dataset: trivia
    members: [{reader: strong_closed}, {reader: strong_checking, evidence: trivia_linked}, {reader: bm25}]
    logit: {}
  trivia_unlinked:
    dataset: trivia
    members: [{reader: strong_closed}, {reader: strong_checking, evidence: trivia_unlinked}, {reader: bm25}]
    logit: {}

ablations:
  following:  # whether the default ensembles should follow links
    reader: strong_checking
    datasets: [arc_challenge, some_trivia]
    rows: [{label: Search, evidence: default_articles}, {label: Links, evidence: default_article_chains}]

datasets:
  some_trivia: {dev: trivia/dev.jsonl, first: {dev: 200}, corpora: [openstax], wiki: default}
  trivia:
    train: trivia/train.jsonl
    dev: trivia/dev.jsonl
    test: trivia/test.jsonl
    corpora: [large_passages]
    wiki: large
  arc_challenge:
    train: arc/ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Train.jsonl
    dev: arc/ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Dev.jsonl
    test: arc/ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Test.jsonl
    corpora: [openstax]
    library: &library [school_books, large_wikipedia]
  arc_easy:
    train: arc/ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Train.jsonl
    dev: arc/ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Dev.jsonl
    test: arc/ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Test.jsonl
    corpora: [openstax]
    library: *library
  openbookqa:
    train: {path: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/train.jsonl}
    dev: {path: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/dev.jsonl}
    test: {path: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/test.jsonl}
    corpora: [openbook, openstax]
    library: *library
    gold_facts: {path: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Additional/dev_complete.jsonl}
  qasc:
    dev: other-questions/qasc-dev.jsonl
    corpora: [openstax]
    library: [siyavula, large_wikipedia]  # QASC was written partly from CK-12
    wiki: default
  mmlu:
    test: other-questions/mmlu-conceptual-physics.csv
    corpora: [openstax]
    library: *library
    wiki: default
  race:
    train: {path: race/RACE.tar.gz, member: RACE/train}
    dev: {path: race/RACE.tar.gz, member: RACE/dev}
    test: {path: race/RACE.tar.gz, member: RACE/test}

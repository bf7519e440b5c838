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

linkers:
  default:
    gold:
      spotlight: linking/spotlight.jsonl

corpora:
  openstax:
    files: [corpora/openstax.txt]
  openbook:
    files:
      - path: &openbookqa openbookqa/OpenBookQA-V1-Sep2018.zip
        member: OpenBookQA-V1-Sep2018/Data/Main/openbook.txt

datasets:
  arc_challenge:
    train: arc/ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Train.jsonl
    dev: arc/ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Dev.jsonl
    test: arc/ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Test.jsonl
    corpora: [openstax]
  arc_easy:
    train: arc/ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Train.jsonl
    dev: arc/ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Dev.jsonl
    test: arc/ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Test.jsonl
    corpora: [openstax]
  openbookqa:
    train: {path: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/train.jsonl}
    dev: {path: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/dev.jsonl}
    test: {path: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/test.jsonl}
    corpora: [openbook, openstax]
    gold_facts: {path: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Additional/dev_complete.jsonl}
  qasc:
    dev: other-questions/qasc-dev.jsonl
    corpora: [openstax]
    wiki: default
  mmlu:
    test: other-questions/mmlu-conceptual-physics.csv
    corpora: [openstax]
    wiki: default
  race:
    train: {path: race/RACE.tar.gz, member: RACE/train}
    dev: {path: race/RACE.tar.gz, member: RACE/dev}
    test: {path: race/RACE.tar.gz, member: RACE/test}

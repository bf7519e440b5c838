wikis:
  default:
    dump: [https://dumps.wikimedia.org/simplewiki/latest/simplewiki-latest-pages-articles.xml.bz2]
  sample:
    dump: [bundled:sample/wiki.xml]
datasets:
  race: {train: x}
  sample:
    train: bundled:sample/train.jsonl
    dev: bundled:sample/dev.jsonl
    test: bundled:sample/test.jsonl
    wiki: sample
  arc_challenge: {train: x, wiki: default}
  arc_easy: {train: x, wiki: default}
  openbookqa: {train: x, wiki: default}
linkers:
  default: {}
evidence:
  retrieved: {}

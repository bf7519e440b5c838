# The real data sets at laptop scale, and the bundled sample. Your own config overrides this one: maps merge,
# all else is replaced, and `extends: NAME` inherits from another entry. docs/reference.md lists every key.
#
# A SOURCE is a path, a URL, or a map: {path or url, sha256, member}. It is replaced whole.

data_dir: .          # where relative paths of sources start
contact: null        # your e-mail address or page, sent with downloads, since Wikimedia asks for one
java_home: null      # a Java 21 or later of your own; null fetches one
spacy_model: null    # a folder with a spaCy English pipeline of your own; null fetches en_core_web_sm
protect_minutes: 60  # a run stops before it discards a checkpoint that took longer to train; null goes on

wikis:
  default:
    dump:  # SOURCEs of MediaWiki XML; of a title that comes twice, the first wins
      - https://dumps.wikimedia.org/other/mediawiki_content_current/simplewiki/latest/xml/bzip2/SHA256SUMS
    shards: 1  # jobs that parse the dump side by side
    vectors:   # of words and entities. These are scaled down; docs/entities.md has the paper's
      skipgram:
        dimensions: 128     # of each vector
        window: 5           # tokens on either side
        epochs: 1           # passes over the articles
        subsample: 2.0e-5   # tokens more frequent than this are thinned out
        rate: 0.05          # the learning rate at the start
        anchor_words: true  # keep a link's words beside its entity
    line:  # vectors of the graph of shared properties
      dimensions: 64          # for each order
      samples_per_node: 2000  # edges drawn, for each entity
  sample:
    dump: [bundled:sample/wiki.xml]
    vectors:
      skipgram: {dimensions: 32, epochs: 60, min_word_count: 2, min_entity_count: 1, anchor_words: true}
      ntee: {epochs: 10}
    line: {dimensions: 16, samples_per_node: 2000}

corpora:
  arc:
    files:  # SOURCEs with a sentence a line
      - &arc
        url:  # tried in turn
          - https://ai2-public-datasets.s3.amazonaws.com/arc/ARC-V1-Feb2018.zip
          - https://s3-us-west-2.amazonaws.com/ai2-website/data/ARC-V1-Feb2018.zip
        sha256: 6d2d5ab50b2ceec6ba5f79c921be77cf2de712ea25a2b3f4fff3acc101cecfa0
        member: ARC-V1-Feb2018-2/ARC_Corpus.txt
    k1: 1.2  # BM25's saturation of term frequency
    b: 0.75  # BM25's length normalisation
  openbook:
    files:
      - &openbookqa
        url:
          - https://s3-us-west-2.amazonaws.com/ai2-website/data/OpenBookQA-V1-Sep2018.zip
          - https://ai2-public-datasets.s3.amazonaws.com/open-book-qa/OpenBookQA-V1-Sep2018.zip
        sha256: 82368cf05df2e3b309c17d162e10b888b4d768fad6e171e0a041954c8553be46
        member: OpenBookQA-V1-Sep2018/Data/Main/openbook.txt
  default_wikipedia:
    wiki: default  # a corpus of this wiki's sentences
  default_passages:  # the same wiki as passages, each of which starts with its article's title
    {wiki: default, passage_words: 50}
  sample:
    files: [bundled:sample/corpus.txt]

datasets:
  arc_challenge:
    # A SOURCE for each of train, dev and test. Any may be absent.
    train: {<<: *arc, member: ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Train.jsonl}
    dev: {<<: *arc, member: ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Dev.jsonl}
    test: {<<: *arc, member: ARC-V1-Feb2018-2/ARC-Challenge/ARC-Challenge-Test.jsonl}
    corpora: [arc]                # searched for each question and option
    library: [default_wikipedia]  # searched too, by an evidence with `library: true`
    wiki: default                 # what mentions are linked to
  arc_easy:
    train: {<<: *arc, member: ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Train.jsonl}
    dev: {<<: *arc, member: ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Dev.jsonl}
    test: {<<: *arc, member: ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Test.jsonl}
    corpora: [arc]
    library: [default_wikipedia]
    wiki: default
  openbookqa:
    train: {<<: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/train.jsonl}
    dev: {<<: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/dev.jsonl}
    test: {<<: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Main/test.jsonl}
    corpora: [openbook, arc]  # of hits with equal rank, the earlier corpus's comes first
    library: [default_wikipedia]
    wiki: default
    gold_facts:  # of dev, for results/recall/ alone
      {<<: *openbookqa, member: OpenBookQA-V1-Sep2018/Data/Additional/dev_complete.jsonl}
  race:  # for non-commercial research only
    train: &race
      url: http://www.cs.cmu.edu/~glai1/data/race/RACE.tar.gz
      sha256: b2769cc9fdc5c546a693300eb9a966cec6870bd349fbc44ed5225f8ad33006e5
      member: RACE/train
    dev: {<<: *race, member: RACE/dev}
    test: {<<: *race, member: RACE/test}
  sample:
    train: bundled:sample/train.jsonl
    dev: bundled:sample/dev.jsonl
    test: bundled:sample/test.jsonl
    corpora: [sample]
    wiki: sample
  sample_passages:
    train: bundled:sample/passages.train.jsonl
    dev: bundled:sample/passages.dev.jsonl

linkers:
  default: {}  # docs/linking.md says how its weights and floor were fitted

evidence:
  retrieved:
    k: 1               # sentences for each option. The paper's 50 only distract a reader this small
    extra_corpora: []  # searched beside the data set's own
    linker: null       # null adds no abstracts
  linked:
    k: 1
    linker: default
    wiki: null           # null is the data set's own
    max_abstracts: null  # for each option; null is all that were linked
    budget: shared       # or append: abstracts follow the sentences, and the end is cut
    abstract_share: 0.5  # of the room for evidence; what one side leaves unused goes to the other
  default_none: {k: 0}
  default_pooled:  # sentences chosen for the question, out of each option's first six hits in every corpus
    k: 6
    library: true
    pool: {max_length: 64, by_words: true}
  default_chains:  # likewise, with the passages that links lead to from those sentences
    {extends: default_pooled, follow: {}}
  default_articles:  # likewise with the wiki's passages, also those of the articles that the question links to
    k: 2
    extra_corpora: [default_passages]
    linker: default
    linked_articles: default_passages
    max_abstracts: 0
    pool: {max_length: 96, by_words: true}
  default_article_chains:  # likewise, with the passages that links lead to from those
    {extends: default_articles, follow: {corpus: default_passages}}

# Each reader starts from these.
reader_defaults:
  kind: encoder                               # or gpt, prompted, nli, similarity, server, table, bm25, module:Class
  model: cross-encoder/ms-marco-MiniLM-L6-v2  # a Hub id or a folder
  revision: null                              # of a Hub model; null is the newest when it is first fetched
  evidence: retrieved                         # an entry of `evidence`
  order: qo|d                                 # of document, question and option; | ends the first segment
  max_length: 96                              # tokens for each option
  first_stage:                                # training before the target's; null skips it
    train_on: [race]                          # its data sets
    max_questions: 300                        # a seeded sample of each; null is all
    max_dev_questions: 100                    # scored after each epoch; null is all
    epochs: 1                                 # passes over those questions
    max_length: 192                           # null is the second stage's
    learning_rate: 3.0e-5                     # likewise
  train_on: null                              # data sets of the second stage; null is the one being answered
  drop: {}                                    # the share of a data set's questions to leave out
  mix: null                                   # shares of questions trained with wrong evidence, or none
  max_questions: 1500                         # a seeded sample of each data set; null is all
  max_dev_questions: 100                      # of each data set, scored after each epoch; null is all
  epochs: 1                                   # 0 skips the second stage
  batch_size: 16                              # questions for each update
  learning_rate: 1.0e-4                       # the peak
  warmup: 0.1                                 # the share of updates over which the rate rises
  weight_decay: 0.01                          # AdamW's, on matrices
  clip: 1.0                                   # the largest gradient norm
  keep: last                                  # or best: the epoch with the best dev accuracy
  precision: auto                             # bf16 where the hardware has it; or bf16, fp32 or int8
  highlight: false                            # GPT's highlighting strategy
  lm_weight: 0                                # of GPT's language-model loss
  seed: 0                                     # of the second stage
  prompt: null                                # how a prompted reader is asked
  lora: null                                  # a prompted reader's adapter; null trains all its weights
  shards: 1                                   # jobs that predict a split
  options: {}                                 # keyword arguments of a scorer of your own
  files: {}                                   # likewise, each a SOURCE that arrives as a path
  url: null                                   # of a server, as http://HOST:PORT/v1
  key_env: null                               # the environment variable that holds its key
  request: {}                                 # further fields of each request to it
  predictions: null                           # a table's SOURCE, or one for each split

readers:
  bm25: {kind: bm25}
  retrieved: {}
  linked: {evidence: linked}
  pooled_retrieved: {train_on: &all [arc_challenge, arc_easy, openbookqa]}
  pooled_linked: {train_on: *all, evidence: linked}
  # The default ensembles' large model, which chooses among the listed options. It does not train.
  strong_closed:
    kind: prompted
    model: HuggingFaceTB/SmolLM3-3B
    evidence: default_none
    max_length: 384
    precision: int8  # on an x86 CPU. Elsewhere this means auto
    prompt:
      score: letter
      chat: true
      default_system: false  # this model's own is long
      template: "{context}\n\n{question}\n{options}"
      reply_start: "Answer:"
      rotations: 1
      sort: false
      best_last: true
    revision: null  # these two are given, so that none comes from reader_defaults
    lora: null
  # It reads the evidence only where it is unsure without.
  strong_checking:
    {extends: strong_closed, evidence: default_articles, max_length: 256, unsure: {reader: strong_closed, below: 0.8}}
  # It always reads the evidence. This suits documents of your own, which may contradict the model.
  default_reading:
    extends: strong_closed
    evidence: default_chains
    verify_options: true
    prompt: {comparison_tokens: 80, rotations_for_several: 2}
  # The quick ensembles' small model, in two views.
  default_closed:
    kind: prompted
    model: HuggingFaceTB/SmolLM2-360M
    evidence: default_none
    max_length: 256
    prompt:
      score: likelihood
      template: "{context}\n\nQuestion: {question}\nAnswer:"
      unfinished: "{context}\n\n{question}"  # for a question that the options finish
    revision: null
    lora: null
  default_free:
    extends: default_closed
    prompt: {question: false, template: "{context}\n\nAnswer:", unfinished: null}
  # The small model in the place of default_reading.
  quick_reading:
    extends: default_closed
    evidence: default_chains
    verify_options: true
    prompt: {best_last: true, normalise: tokens}
  # A sentence encoder's cosine of each option with the question, and with the evidence.
  default_near: {kind: similarity, revision: null, evidence: default_none}
  default_support: {kind: similarity, revision: null, evidence: default_pooled}
  sample_retrieved:
    first_stage: {train_on: [sample_passages]}
    batch_size: 8
  sample_linked: {extends: sample_retrieved, evidence: linked}

# Each ensemble also has a closed-book baseline, NAME_closed.
ensembles:
  arc_challenge:
    dataset: arc_challenge  # the questions to answer
    members:                # readers
      - {reader: pooled_linked, skip_first_stage: true}  # a CPU can afford too little of RACE to gain from it
      - {reader: strong_closed}
      - {reader: strong_checking, evidence: default_article_chains}
      - {reader: bm25, evidence: default_articles}
    logit: {}               # fits the members' weights on dev; null sums them by each one's `weight`
    collapsed: exclude      # or include: what becomes of a member that stayed at chance
  arc_easy:  # on its dev set, pooled training does worse
    dataset: arc_easy
    members:
      - {reader: linked, skip_first_stage: true}
      - {reader: strong_closed}
      - {reader: strong_checking}
      - {reader: bm25, evidence: default_articles}
    logit: {}
  openbookqa:
    dataset: openbookqa
    members:
      - {reader: pooled_linked, skip_first_stage: true}
      - {reader: strong_closed}
      - {reader: strong_checking}
      - {reader: bm25, evidence: default_articles}
    logit: {}
  # The same with small models alone.
  arc_challenge_quick:
    dataset: arc_challenge
    members: &quick
      - {reader: pooled_linked, skip_first_stage: true}
      - {reader: default_closed}
      - {reader: default_free}
      - {reader: default_near}
      - {reader: default_support}
    logit: {}
  arc_easy_quick:
    dataset: arc_easy
    members:
      - {reader: linked, skip_first_stage: true}
      - {reader: default_closed}
      - {reader: default_free}
      - {reader: default_near}
      - {reader: default_support}
    logit: {}
  openbookqa_quick: {dataset: openbookqa, members: *quick, logit: {}}
  # Trained readers alone, after RACE and with their logits summed, as in the paper.
  arc_challenge_trained:
    dataset: arc_challenge
    members: &trained [{reader: pooled_retrieved, weight: 1}, {reader: pooled_linked, weight: 1}]
  arc_easy_trained: {dataset: arc_easy, members: [{reader: retrieved}, {reader: linked}]}
  openbookqa_trained: {dataset: openbookqa, members: *trained}
  sample:
    dataset: sample
    members:
      - {reader: sample_retrieved, weight: 1}
      - {reader: sample_linked, weight: 1}

# It labels an answer as supported, contradicted or not stated by what was read. null cites nothing.
verifier:
  ranker: {model: cross-encoder/ms-marco-MiniLM-L6-v2}        # finds the sentences
  nli: {model: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli}  # tells what they entail
  ask_reader: true                                            # a chat model, where those two leave a doubt
  threshold: 0.5                                              # the least support of a citation

# results/tables/NAME/table1.md compares three readers as the paper's Table 1 does.
experiments:
  laptop:
    plain: retrieved       # the reader of the first column
    linking: linked        # the same with abstracts
    pooled: pooled_linked  # and with pooled training
    seeds: 3               # for each column
    rows:                  # data sets, each of which may name an ensemble for a fourth column
      - {dataset: arc_easy}
      - {dataset: arc_challenge}
      - {dataset: openbookqa}

# Changing these reruns nothing.
hardware:
  micro_batch: null              # questions in one pass; null chooses. It is halved when memory runs out
  gradient_checkpointing: false  # less memory for more time
  compile: false                 # torch.compile
  deterministic: false           # repeat exactly on a GPU too, at some cost in speed
  save_minutes: 10               # between saves of a training job's progress
  requests: 4                    # that a job sends to a model server side by side
  request_seconds: 600           # the longest wait for one reply
  retries: 8                     # of a request, with growing pauses

# Pan et al. 2019, Tables 1 and 3:
#   snakemake paper --configfile workflow/presets/paper.yaml --profile profiles/slurm
# docs/method.md says which settings are the paper's, and which are restored or chosen by us.

wikis:
  enwiki:
    # The newest export when it is first fetched. docs/how-to/reproduce-the-paper.md shows how to name another.
    dump:
      - https://dumps.wikimedia.org/other/mediawiki_content_current/enwiki/latest/xml/bzip2/SHA256SUMS
    shards: 32
    vectors:  # at full size. The graph's caps and NTEE's two rates are ours; see docs/entities.md
      ntee: {centre: false}

linkers:
  paper:
    # The paper combines these three signals and gives no weights, so the equal ones are ours.
    weights: {commonness: 0, salience: 1, similarity: 1, coherence: 1}
    floor: 0  # every noun phrase that has a candidate is linked
    ignore: []
    candidates: 10
    smoothing: 0
    min_context: 0
    singular_anchors: 0
    skip_names: false
    # Anchors alone, in any letter case.
    title_anchors: 0
    title_floor_share: 1
    letter_case: false

evidence:
  paper_retrieved: {k: 50}
  paper_linked: {k: 50, linker: paper, wiki: enwiki}

readers:
  # Every key of their kind is given, so that none of the laptop's reaches these.
  paper_bert:
    kind: encoder
    model: google-bert/bert-large-uncased
    revision: null
    evidence: paper_retrieved
    order: d|qo
    max_length: 512
    first_stage:
      train_on: [race]
      epochs: 5
      max_questions: null
      max_dev_questions: null
      max_length: null
      learning_rate: null
    train_on: null
    drop: {}
    max_questions: null
    max_dev_questions: null
    epochs: 8
    batch_size: 24
    learning_rate: 2.0e-5
    warmup: 0.1
    weight_decay: 0.01
    clip: 1.0
    keep: last
    precision: auto
    highlight: false
    lm_weight: 0
    seed: 0
    mix: null
    shards: 1
  paper_linked: {extends: paper_bert, evidence: paper_linked}
  paper_linked_pooled: {extends: paper_bert, evidence: paper_linked, train_on: &all [arc_challenge, arc_easy, openbookqa]}
  paper_pooled: {extends: paper_bert, train_on: *all}
  paper_gpt:
    extends: paper_bert
    kind: gpt
    model: openai-community/openai-gpt
    order: dq|o
    highlight: true
    first_stage: {self_assessment: true}
    batch_size: 8
    learning_rate: 6.25e-5
    warmup: 0.002
    lm_weight: 2

# A member with a count of n runs with seeds 0 to n - 1.
ensembles:
  paper_arc_challenge:  # 28
    dataset: arc_challenge
    members:
      - {reader: paper_bert, order: d|qo, count: 7}
      - {reader: paper_gpt, order: dq|o, count: 4}  # back
      - {reader: paper_gpt, order: o|qd, count: 4}  # and forth
      - {reader: paper_pooled, order: d|qo, count: 2, weight: 3}
      - {reader: paper_pooled, order: dq|o, count: 2, weight: 3}
      - {reader: paper_pooled, order: qo|d, count: 3, weight: 3}
      - {reader: paper_pooled, order: q|od, count: 3, weight: 3}
      - {reader: paper_pooled, order: do|q, count: 1, weight: 3}
      - {reader: paper_pooled, order: o|qd, count: 1, weight: 3}
      - {reader: paper_bert, order: d|qo, count: 1, weight: 3, train_on: [arc_challenge, arc_easy]}
  paper_arc_easy:  # 18
    dataset: arc_easy
    members:
      - {reader: paper_bert, order: d|qo, count: 2}
      - {reader: paper_bert, order: dq|o, count: 2}
      - {reader: paper_bert, order: qo|d, count: 1}
      - {reader: paper_bert, order: q|od, count: 4}
      - {reader: paper_bert, order: do|q, count: 2}
      - {reader: paper_pooled, order: d|qo, count: 1}
      - {reader: paper_pooled, order: dq|o, count: 2}
      - {reader: paper_pooled, order: qo|d, count: 2}
      - {reader: paper_pooled, order: q|od, count: 1}
      - {reader: paper_pooled, order: do|q, count: 1}
  paper_openbookqa:  # 5
    dataset: openbookqa
    members:
      - {reader: paper_pooled, order: d|qo, drop: &thinned {openbookqa: 0.546}}
      - {reader: paper_pooled, order: dq|o, drop: *thinned}
      - {reader: paper_pooled, order: qo|d, drop: *thinned}
      - {reader: paper_pooled, order: q|od, drop: *thinned}
      - {reader: paper_pooled, order: do|q, drop: *thinned}

experiments:
  paper:
    plain: paper_bert
    linking: paper_linked
    pooled: paper_linked_pooled
    seeds: 3
    rows:
      - {dataset: arc_easy, ensemble: paper_arc_easy}
      - {dataset: arc_challenge, ensemble: paper_arc_challenge}
      - {dataset: openbookqa, ensemble: paper_openbookqa}

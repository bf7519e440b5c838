# The paper's preset shrunk to the bundled sample, to try every kind of member in minutes on a CPU:
#   anchorqa run paper --directory small --configfile PRESETS/paper.yaml PRESETS/paper-small.yaml
# Its figures mean nothing.

evidence:
  paper_linked: {wiki: sample}

readers:
  paper_bert: &small
    model: cross-encoder/ms-marco-MiniLM-L6-v2
    max_length: 96
    first_stage: {train_on: [sample_passages], epochs: 1, max_questions: 16}
    epochs: 1
    batch_size: 8
    max_questions: 16
    max_dev_questions: 8
  paper_linked: *small
  paper_pooled: &pooled {<<: *small, train_on: [sample, sample_passages]}
  paper_linked_pooled: *pooled
  paper_gpt: {<<: *small, model: openai-community/openai-gpt}

ensembles:
  paper_small:
    dataset: sample
    collapsed: include
    members:
      - {reader: paper_bert, count: 2}
      - {reader: paper_gpt, order: dq|o}
      - {reader: paper_gpt, order: o|qd}
      - {reader: paper_pooled, order: q|od, weight: 3, drop: {sample: 0.546}}

experiments:
  paper:
    seeds: 2
    rows:
      - {dataset: sample, ensemble: paper_small}

# The questions that the temperatures of docs/results.md are fitted on. Give this after real.yaml.
datasets:
  fit_openbookqa:
    dev: {path: openbookqa/OpenBookQA-V1-Sep2018.zip, member: OpenBookQA-V1-Sep2018/Data/Main/dev.jsonl}
    corpora: [openbook]
    first: {dev: 100}
  fit_arc_easy:
    dev: arc/ARC-V1-Feb2018-2/ARC-Easy/ARC-Easy-Dev.jsonl
    corpora: [openstax]
    first: {dev: 100}

ensembles:
  fit_openbookqa: {dataset: fit_openbookqa, members: [{reader: quick_reading}]}
  fit_arc_easy: {dataset: fit_arc_easy, members: [{reader: quick_reading}]}

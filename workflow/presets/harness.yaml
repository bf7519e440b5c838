# The prompts of lm-evaluation-harness for ARC and OpenBookQA: reproduce a published score, and then add evidence.
#   anchorqa run results/ensemble/harness_arc_easy{,_evidence}.json --configfile workflow/presets/harness.yaml
#   anchorqa show harness_arc_easy        # its accuracy is the harness's acc, and acc_norm stands below it
#   anchorqa compare harness_arc_easy harness_arc_easy_evidence
# NAME_norm answers as acc_norm does, so that it can be paired too. For another model, set readers.harness_arc.model.

readers:
  harness_arc:
    kind: prompted
    model: HuggingFaceTB/SmolLM2-135M
    evidence: default_none
    max_length: 320
    prompt:
      template: "{context}\n\nQuestion: {question}\nAnswer:"
      shots: 0  # the harness draws them anew for each question; here all questions share them
      best_last: true
  harness_openbookqa: {extends: harness_arc, prompt: {template: "{context}\n\n{question}"}}
  harness_arc_norm: {extends: harness_arc, prompt: {normalise: characters}}
  harness_openbookqa_norm: {extends: harness_openbookqa, prompt: {normalise: characters}}
  harness_arc_evidence: {extends: harness_arc, evidence: default_pooled}
  harness_openbookqa_evidence: {extends: harness_openbookqa, evidence: default_pooled}
  harness_arc_norm_evidence: {extends: harness_arc_norm, evidence: default_pooled}
  harness_openbookqa_norm_evidence: {extends: harness_openbookqa_norm, evidence: default_pooled}

ensembles:
  harness_arc_easy: {dataset: arc_easy, members: [{reader: harness_arc}]}
  harness_arc_easy_evidence: {dataset: arc_easy, members: [{reader: harness_arc_evidence}]}
  harness_arc_easy_norm: {dataset: arc_easy, members: [{reader: harness_arc_norm}]}
  harness_arc_easy_norm_evidence: {dataset: arc_easy, members: [{reader: harness_arc_norm_evidence}]}
  harness_arc_challenge: {dataset: arc_challenge, members: [{reader: harness_arc}]}
  harness_arc_challenge_evidence: {dataset: arc_challenge, members: [{reader: harness_arc_evidence}]}
  harness_arc_challenge_norm: {dataset: arc_challenge, members: [{reader: harness_arc_norm}]}
  harness_arc_challenge_norm_evidence: {dataset: arc_challenge, members: [{reader: harness_arc_norm_evidence}]}
  harness_openbookqa: {dataset: openbookqa, members: [{reader: harness_openbookqa}]}
  harness_openbookqa_evidence: {dataset: openbookqa, members: [{reader: harness_openbookqa_evidence}]}
  harness_openbookqa_norm: {dataset: openbookqa, members: [{reader: harness_openbookqa_norm}]}
  harness_openbookqa_norm_evidence: {dataset: openbookqa, members: [{reader: harness_openbookqa_norm_evidence}]}

# Multi-hop questions. multihop.py copies this into its folder, and docs/results.md has the commands.
corpora:
  2wiki: {files: [2wiki-passages.jsonl], prose: true}
  2wiki_simple: {files: [2wiki-passages.jsonl, simplewiki.jsonl], prose: true}
  musique: {files: [musique-passages.jsonl], prose: true}

datasets:
  2wiki: {dev: 2wiki-choice-dev.jsonl, test: 2wiki-choice-test.jsonl, corpora: [2wiki], gold_facts: 2wiki-gold.jsonl}
  2wiki_simple: {extends: 2wiki, corpora: [2wiki_simple]}
  2wiki_blank: {extends: 2wiki, dev: 2wiki-blank-dev.jsonl, test: 2wiki-blank-test.jsonl}
  musique: {dev: musique-dev.jsonl, test: musique-test.jsonl, corpora: [musique], gold_facts: musique-gold.jsonl}

evidence:
  second_search: {extends: default_pooled, follow: {kind: search}}

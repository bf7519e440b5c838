from anchorqa.retrieval.fusion import fuse, merge_by_rank, reciprocal_rank


def test_corpora_merge_by_rank_without_repeats():
    hits = {"one": ["a", "b", "c", "d"], "two": ["x", "a"]}
    assert merge_by_rank(hits, 4) == [("one", "a"), ("two", "x"), ("one", "b"), ("one", "c")]


def test_a_sentence_that_both_searches_find_passes_the_best_of_either():
    # c has 1/63 + 1/62, and a and x have 1/61 each.
    assert reciprocal_rank([["a", "b", "c"], ["x", "c"]]) == ["c", "a", "x", "b"]


def test_searches_of_one_corpus_join_before_the_corpora_take_turns():
    found = fuse(["book", "book", "wiki"], [["a", "b"], ["c", "b"], ["w", "v"]], 3)
    assert found == [("book", "b"), ("wiki", "w"), ("book", "a")]

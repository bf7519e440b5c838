from anchorqa.contexts.build import Settings, evidence, linked_titles, merge_by_rank


def test_corpora_merge_by_rank_without_repeats():
    hits = {"one": ["a", "b", "c", "d"], "two": ["x", "a"]}
    assert merge_by_rank(hits, 4) == [("one", "a"), ("two", "x"), ("one", "b"), ("one", "c")]


def test_an_option_gets_its_own_and_the_questions_entities_best_first():
    found = [
        (None, "Door", 0.2),
        ("A", "Wood", 0.9),
        ("B", "Iron", 0.5),
        (None, "Magnet", 0.7),
        ("B", "Door", 0.3),
    ]
    links = [dict(zip(("option", "title", "score"), link, strict=True)) for link in found]
    links = [link | {"start": start} for start, link in enumerate(links)]
    assert linked_titles(links, "B", "score") == ["Magnet", "Iron", "Door"]
    assert linked_titles(links, "B", "text") == ["Door", "Magnet", "Iron"]


def test_each_piece_has_its_source_and_share():
    abstracts = {"Stub": "", "Iron": "A metal.", "Door": "It opens."}
    pieces = evidence(
        {"book": ["s1", "s2"]}, ["Stub", "Iron", "Door"], abstracts, Settings(["book"], 1, 1, 0.25, "score")
    )
    assert pieces == [
        {"kind": "sentence", "source": "book", "text": "s1", "share": 0.75},
        {"kind": "abstract", "source": "Iron", "text": "A metal.", "share": 0.25},
    ]

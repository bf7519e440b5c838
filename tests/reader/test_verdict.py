import pytest

from anchorqa.reader.verdict import verdict_place


@pytest.mark.parametrize(
    "text",
    [
        "B",
        " (B) iron",
        "**B.** tin",
        "B - iron",
        "Option B",
        "B is correct.",
        "B<|im_end|>",
        "The correct answer is **B**",
        "The answer is B because iron is",
        "The best answer is B (iron)",
        "The correct letter is B.",
        "**Answer:** B",
        "The answer is:\n\nB. iron",
        '{"answer": "B"}',
        "<answer>B</answer>",
        r"So it is $\boxed{\text{B}}$",
        "ANSWER: $B$",
        "Option A, gold, is not magnetic. The answer is B.",
        "The answer is A. No, wait: the answer is B.",
        "A is wrong, so B is the correct answer.",
        "The answer is B. The answer is not A.",
        "The answer is B. Answer A is wrong.",
        "Gold is not magnetic, but iron is.\n\n**B**",
        "A. gold: no\nB. iron: yes\nC. tin: no\n\nB",
        "B. iron\n\nThe others:\nA. gold is not magnetic\nC. tin is not",
        "<think>The answer is A.</think>\nB",
        "[THINK]Is it A? No.[/THINK]B",
        "The answer is A. Or is it?</think>\n\nB",
        "<|channel|>analysis<|message|>Answer: A?<|end|><|channel|>final<|message|>B<|return|>",
    ],
)
def test_a_reply_that_chooses_b(text):
    assert text[verdict_place(text, "ABC")] == "B"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "D",
        "<think>The answer is A.",
        "<think>The answer is A.</think>",
        "A magnet attracts iron",
        "The answer is A magnet",
        "B vitamins help",
        "Option A is wrong; B",
        "Option A, gold, is not magnetic.",
        "The answer is A or B.",
        "A, B and C all fit.",
        "A. gold: no\nB. iron: perhaps\nC. tin: no",
    ],
)
def test_a_reply_that_chooses_nothing(text):
    assert verdict_place(text, "ABC") is None


def test_the_place_is_that_of_the_verdict_and_not_of_the_same_letter_before_it():
    assert verdict_place("<think>B?</think>B or A? Answer: B.", "AB") == 33


@pytest.mark.parametrize(
    "text",
    [
        *("b", "b.", "(b)", "**b**", "Answer: b", "The answer is b.", "b) iron"),
        "<thought>The answer is A.</thought>B",
        "<|channel>thought\nThe answer is A.\n<channel|>B",
        "<|begin_of_thought|>Answer: A<|end_of_thought|>\nb",
        "<seed:think>Answer: A</seed:think>B",
    ],
)
def test_a_small_letter_and_a_letter_after_any_thoughts_are_read(text):
    assert text[verdict_place(text, "ABC")] in "bB"


@pytest.mark.parametrize(
    "text",
    [
        *(
            "a magnet",
            "The answer is a magnet.",
            "a is 5, so the sum is 7",
            "c: the speed of light",
            "a.m. is early",
        ),
        *("Answer: a or b", "Answer: (a) or (b)", "a) gold: no\nb) iron: perhaps"),
        *("<thought>The answer is A.", "<|channel>thought\nAnswer: A", "thought\nThe answer is A."),
    ],
)
def test_an_article_a_variable_and_an_open_thought_are_no_answer(text):
    assert verdict_place(text, "ABC") is None


@pytest.mark.parametrize(
    ("text", "letter"),
    [
        ("Correct answer: B\nIncorrect answer: A", "B"),
        ("**C**\n\nNeither A nor B is correct.", "C"),
        ("The answer is B.\n\nA is correct only for acids.", "B"),
        ("B. It is a common mistake to think A is correct.", "B"),
        ("Answer: C\n\nIf it were dry, the answer would be A.", "C"),
        ("Answer: D. Vitamin C is the best option for scurvy.", "D"),
        ("The answer is A. Wait, no, it's B.", "B"),
        ("Gold is not magnetic so the answer is B.", "B"),
        ("Perhaps the answer is A. But gold is not magnetic. Therefore, the answer is B.", "B"),
        ("<scratchpad>The answer is A.</scratchpad>\nB", "B"),
        ("I don't think the answer is A.", None),
        ("Answer: **A** and **C**", None),
        ("Answer: B\n\nQuestion: What next?\nAnswer: C", None),
        ("B\n\nA is correct only for acids.", None),
    ],
)
def test_a_denial_or_an_aside_is_never_the_answer(text, letter):
    place = verdict_place(text, "ABCD")
    assert (None if place is None else text[place]) == letter

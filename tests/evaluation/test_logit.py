import numpy as np
import pytest
from scipy.special import logsumexp

from anchorqa.evaluation.logit import Answered, cross_validated_logits, fit_logit, logits


def answered(count, seed=0):
    """The members are a signal plus each option's prior, the prior alone, and noise."""
    random = np.random.default_rng(seed)
    questions, reading, prior, noise = [], [], [], []
    for number in range(count):
        size = 3 + number % 3
        key = random.integers(size)
        labels = list("ABCDE"[:size])
        options = ["x" * random.integers(1, 30) for _ in labels]
        questions.append({"id": f"q{number}", "options": options, "labels": labels, "answer": labels[key]})
        prior.append(random.normal(0, 5, size))
        reading.append(prior[-1] + 2 * np.eye(size)[key] + random.normal(0, 0.5, size))
        noise.append(random.normal(0, 100, size))
    return Answered(questions, [reading, prior, noise])


def accuracy(scores, questions):
    return np.mean(
        [row["labels"][np.argmax(own)] == row["answer"] for own, row in zip(scores, questions, strict=True)]
    )


def test_the_prior_is_taken_out_by_a_negative_weight():
    weights, shares = fit_logit([answered(300)], [True] * 3, penalty=2)
    unseen = answered(300, seed=1)
    assert accuracy(unseen.members[0], unseen.questions) < 0.5
    assert accuracy(logits(unseen, weights), unseen.questions) > 0.95
    assert weights["members"][1][0] == pytest.approx(-weights["members"][0][0], rel=0.1)
    assert shares[2] < 0.02


def test_the_fit_is_the_optimum_of_the_penalised_likelihood():
    cases = answered(40)
    weights, _ = fit_logit([cases], [True] * 3, penalty=3)
    best = np.array([*np.ravel(weights["members"]), *weights["length"]])
    deviations = np.vstack(cases.features()).std(axis=0)

    def loss(vector):
        likelihood = sum((table @ vector)[key] - logsumexp(table @ vector) for table, key in cases.keyed())
        return 3 * np.sum((vector * deviations) ** 2) / 2 - likelihood

    for step in np.diag(0.02 / deviations):
        assert loss(best) < min(loss(best + step), loss(best - step))


def test_a_member_that_is_left_out_has_no_weight():
    weights, shares = fit_logit([answered(50)], [True, False, True], penalty=2)
    assert (weights["members"][1], shares[1]) == ([0, 0], 0)


def test_no_answer_helps_to_fit_its_own_score():
    cases = answered(50)
    before = cross_validated_logits(cases, [], [True] * 3, penalty=2)
    first = cases.questions[0]
    first["answer"] = next(label for label in first["labels"] if label != first["answer"])
    after = cross_validated_logits(cases, [], [True] * 3, penalty=2)
    np.testing.assert_allclose(after[0], before[0])
    assert not np.allclose(np.concatenate(after), np.concatenate(before))

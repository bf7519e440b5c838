"""The scorer of a prompted reader, whose model may also write: its reasoning, or a short answer."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from anchorqa.contexts.schema import Context, Passage
from anchorqa.questions.schema import is_short
from anchorqa.reader import several
from anchorqa.reader.local.reasoning import Reply, Writer, at_verdicts
from anchorqa.reader.local.saving import SavedWork
from anchorqa.reader.local.scorer import ModelScorer, with_lengths
from anchorqa.reader.predictions import CUT_SHORT, NO_VERDICT, TOO_LONG, Prediction, as_scores
from anchorqa.reader.short_answers import short_answer
from anchorqa.reader.tokens.answer_type import answer_type
from anchorqa.reader.tokens.comparisons import is_comparison
from anchorqa.reader.tokens.conversation import Conversation
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.settings import Prompt
from anchorqa.reader.tokens.tokenising import ConversationTokenizer
from anchorqa.reader.verdict import letters_named
from anchorqa.reader.views import combined

log = logging.getLogger(__name__)

SHORT_ANSWER_TOKENS = 20
ASKING_FOR_FACTS = "Give only the facts that decide it, in few words, and then the answer."


class PromptedScorer(ModelScorer):
    encoder: PromptEncoder

    def score(self, contexts: Iterable[Context]) -> Iterator[Prediction]:
        rows = list(contexts)
        self._written: list[SavedWork] = []  # kept until all is scored
        self.runner.network.take_form(self.encoder.form)  # another scorer may share the network
        reasons = bool(self.encoder.prompt.reasoning_tokens)
        too_long = self._too_long(rows)
        fitting = [row for row in rows if row["id"] not in too_long]
        facts = self._facts(fitting)
        fitting = [_with_only(row, fact) if fact else row for row, fact in zip(fitting, facts, strict=True)]
        with_options = [row for row in fitting if not is_short(row["options"])]
        choices = iter(self._reason(with_options) if reasons else list(self._choose(with_options)))
        texts = iter(list(self._short_answers([row for row in fitting if is_short(row["options"])])))
        for saved in self._written:
            saved.remove()
        predictions = (
            next(texts if is_short(row["options"]) else choices) | ({"reply": fact} if fact else {})
            for row, fact in zip(fitting, facts, strict=True)
        )
        return (_unanswered(row) if row["id"] in too_long else next(predictions) for row in rows)

    def log_odds_of_yes(self, questions: Sequence[str]) -> list[float]:
        own = self.encoder.prompt
        # Not the reader's own prompt, whose `normalise` would divide the odds.
        prompt = Prompt(
            chat=True, system=own.system, default_system=own.default_system, reply_start="Answer:"
        )
        tokenizer = ConversationTokenizer(self.encoder.tokenizer, prompt)
        texts = map(self.encoder.guard.as_text, questions)
        asked = [tokenizer.example(Conversation("", [], text, ["Yes", "No"], 0)) for text in texts]
        return [float(yes - no) for yes, no in self._score_examples(asked)]

    def _too_long(self, rows: list[Context]) -> set[str]:
        encoder = self.encoder
        room = encoder.positions - (encoder.prompt.reasoning_tokens or 0)
        by_question = encoder.views([row for row in rows if encoder.growth(row["options"])])
        return {views[0].id for views in by_question if max(view.length for view in views) > room}

    def _choose(self, rows: list[Context]) -> Iterator[Prediction]:
        """Where several letters are right, each list of them is scored as a reply."""
        encoder = self.encoder
        lists = [several.listed_replies(row) if encoder.prompt.score == "letter" else None for row in rows]
        questions = []
        for row, listed in zip(rows, lists, strict=True):
            if listed:
                views = (
                    several.with_listed_replies(view, listed) for view in next(encoder.conversations([row]))
                )
                questions.append(list(map(encoder.conversation_tokenizer.example, views)))
            else:
                questions += encoder.views([row])
        for row, listed, examples, scores in zip(
            rows, lists, questions, self._score_views(questions), strict=True
        ):
            first = replace(examples[0], sequences=examples[0].sequences[: len(row["options"])])
            yield self._prediction([first], several.by_option(scores, listed) if listed else scores)

    def _facts(self, rows: list[Context]) -> list[str | None]:
        """For each comparison, what the model makes of its evidence. At one glance, it could not compare."""
        prompt = self.encoder.prompt
        limit = prompt.comparison_tokens if prompt.chat and not prompt.reasoning_tokens else None
        texts = [self.encoder.texts_read(row) if limit and is_comparison(row) else ("", "") for row in rows]
        asked = [
            Conversation(
                row["id"], [], f"{evidence}\n\n{question}\n{ASKING_FOR_FACTS}".strip(), ["?"], 0, "The facts:"
            )
            for row, (evidence, question) in zip(rows, texts, strict=True)
            if evidence
        ]
        replies = iter(self._write(asked, limit or 0))
        return [next(replies).text.strip() if evidence else None for evidence, _ in texts]

    def _short_answers(self, rows: list[Context]) -> Iterator[Prediction]:
        prompt = self.encoder.prompt
        thoughts = prompt.reasoning_tokens
        is_quoted = prompt.chat and not thoughts
        stops = "" if thoughts else '\n"' if is_quoted else "\n"
        tokenizer = self.encoder.conversation_tokenizer
        asked = [
            replace(views[0], reply_start=_quoted_start(row["question"]) if is_quoted else None)
            for row, views in zip(rows, self.encoder.conversations(rows), strict=True)
        ]
        replies = self._write(asked, thoughts or SHORT_ANSWER_TOKENS, stops)
        for conversation, reply in zip(asked, replies, strict=True):
            prediction = short_answer(
                conversation.id, reply.text.partition('"')[0] if is_quoted else reply.text
            )
            if thoughts:
                prediction["reply"] = reply.text
            if thoughts and not reply.is_whole:
                prediction |= {"text": None, "unanswered": CUT_SHORT}
            yield with_lengths(prediction, tokenizer.example(conversation))

    def _reason(self, rows: list[Context]) -> list[Prediction]:
        """The model writes a reply to each view, and the letters are scored where it gives its verdict."""
        encoder = self.encoder
        questions = list(encoder.conversations(rows))
        tokenizer = encoder.conversation_tokenizer
        all_views = [view for views in questions for view in views]
        written = iter(self._write(all_views, encoder.prompt.reasoning_tokens or 0))
        replies = [[next(written) for _ in views] for views in questions]
        verdicts = [
            at_verdicts(tokenizer, views, of_views) if row.get("choose") is None else []
            for row, views, of_views in zip(rows, questions, replies, strict=True)
        ]
        scores = iter(self._score_views([examples for examples in verdicts if examples]))
        predictions = []
        for row, (first, *_), (reply, *_), examples in zip(rows, questions, replies, verdicts, strict=True):
            named = letters_named(reply.text, first.replies) if row.get("choose") is not None else None
            if examples:
                prediction = combined(first.id, next(scores), encoder.prompt, self.counts)
                prediction["unanswered"] = None
            elif named and reply.is_whole:
                is_named = (letter in named for letter in first.replies)
                prediction = {
                    "id": first.id,
                    "scores": as_scores(is_named),
                    "is_bare": True,
                    "unanswered": None,
                }
            else:
                reason = NO_VERDICT if reply.is_whole else CUT_SHORT
                prediction = {"id": first.id, "scores": [0.0] * len(first.replies), "unanswered": reason}
            prediction["reply"] = reply.text
            predictions.append(with_lengths(prediction, tokenizer.example(first)))
        if cut := sum(prediction["unanswered"] == CUT_SHORT for prediction in predictions):
            log.warning("%d replies were cut short, and give no answer. Raise prompt.reasoning_tokens.", cut)
        return predictions

    def _write(self, asked: list[Conversation], limit: int, stops: str = "") -> list[Reply]:
        if not asked:
            return []
        tokenizer = self.encoder.conversation_tokenizer
        self._check_lengths(list(map(tokenizer.example, asked)), limit)
        prompts = list(map(tokenizer.prompt_ids, asked))
        saved = SavedWork((self.weights, limit), map(np.array, prompts))
        self._written.append(saved)
        return Writer(self.runner, prompts, limit, saved, self.progress_label, stops).replies()


def _quoted_start(question: str) -> str:
    """Inside quotation marks, a chat model writes no whole sentence.

    The type keeps it from naming a person where a place is asked for.
    """
    return f'The {answer_type(question) or "answer"} is "'


def _with_only(row: Context, facts: str) -> Context:
    passage: Passage = {"kind": "written fact", "source": row["id"], "text": facts, "share": 1.0}
    return {**row, "passage": None, "evidence": [[passage]] * len(row["options"])}


def _unanswered(row: Context) -> Prediction:
    return {"id": row["id"], "scores": [0.0] * len(row["options"]), "unanswered": TOO_LONG}

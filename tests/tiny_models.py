"""Randomly initialised models with a vocabulary of a few words, and questions for them."""

import random

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from anchorqa.reader.local.packing import MODEL_TYPES
from anchorqa.reader.local.runner import Runner
from anchorqa.reader.settings import TrainingSchedule
from anchorqa.reader.tokens.settings import Format
from anchorqa.reader.training.loop import Training
from anchorqa.runtime.settings import Hardware

METALS = ["iron", "gold", "tin", "lead", "zinc"]
WORDS = [
    *METALS,
    "what",
    "is",
    "in",
    "the",
    "box",
    "a",
    "magnet",
    "attracts",
    "door",
    "sep",
    "[",
    "]",
    "?",
    *"bcde",
    ".",
]
SPECIAL = ["[UNK]", "[PAD]", "[CLS]", "[SEP]"]
PAIRS = {
    "bert": "[CLS] $A [SEP] $B:1 [SEP]:1",
    "roberta": "[CLS] $A [SEP] [SEP] $B [SEP]",
    "xlnet": "$A [SEP] $B:1 [SEP]:1 [CLS]:1",
}
SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
TOKENS = {"pad_token_id": 1, "bos_token_id": 2, "eos_token_id": 3}
GEMMA = {**SIZE, "intermediate_size": 64, "num_key_value_heads": 1, "head_dim": 16}
CONFIGS = {
    "bert": {**SIZE, "intermediate_size": 64},
    "roberta": {**SIZE, "intermediate_size": 64, "type_vocab_size": 1},
    "modernbert": {**SIZE, "intermediate_size": 64, "cls_token_id": 2, "sep_token_id": 3},
    "distilbert": {**SIZE, "hidden_dim": 64},
    "xlnet": {"d_model": 32, "n_layer": 2, "n_head": 2, "d_head": 16, "d_inner": 64},
    "openai-gpt": SIZE,
    "gpt2": SIZE,
    "llama": {**SIZE, "intermediate_size": 64},
    "gpt_neox": {**SIZE, "intermediate_size": 64},
    **{
        family: {**SIZE, "intermediate_size": 64, "num_key_value_heads": 1}
        for family in ("mistral", "olmo2", "phi3", "qwen2", "qwen3", "smollm3")
    },
    **dict.fromkeys(["gemma", "gemma2", "gemma3_text"], GEMMA),
    "bloom": {"hidden_size": 32, "n_layer": 2, "n_head": 2},
    "rwkv": {"hidden_size": 32, "num_hidden_layers": 2, "attention_hidden_size": 32, "intermediate_size": 64},
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4},
    "lfm2": {
        **SIZE,
        "intermediate_size": 64,
        "num_key_value_heads": 1,
        "layer_types": ["conv", "full_attention"],
    },
    "t5gemma": {part: {**GEMMA, **TOKENS, "initializer_range": 0.2} for part in ("encoder", "decoder")},
    "t5": {
        "d_model": 32,
        "d_kv": 16,
        "d_ff": 64,
        "num_layers": 2,
        "num_heads": 2,
        "decoder_start_token_id": 1,
    },
}
DECODERS = ["bloom", "gemma2", "lfm2", "mamba", "openai-gpt", "rwkv", *MODEL_TYPES]
HEADS = {
    **dict.fromkeys(DECODERS, transformers.AutoModelForCausalLM),
    **dict.fromkeys(["t5", "t5gemma"], transformers.AutoModelForSeq2SeqLM),
}


def kind_of(family):
    return "gpt" if "gpt" in family else "encoder"


def make_model(folder, family="bert", words=WORDS, head=None, **changes):
    vocabulary = {word: index for index, word in enumerate([*SPECIAL, *words])}
    backend = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", PAIRS.get(family, PAIRS["bert"]), [("[CLS]", 2), ("[SEP]", 3)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        **dict(zip(["unk_token", "pad_token", "cls_token", "sep_token"], SPECIAL, strict=True)),
        model_input_names=["input_ids", "token_type_ids", "attention_mask"],
        padding_side="left" if family == "xlnet" else "right",
    ).save_pretrained(folder)
    settings = {
        "vocab_size": len(vocabulary),
        "initializer_range": 0.2,
        **TOKENS,
        **CONFIGS[family],
        **changes,
    }
    auto = head or HEADS.get(family, transformers.AutoModelForMultipleChoice)
    torch.manual_seed(0)
    auto.from_config(transformers.AutoConfig.for_model(family, **settings)).save_pretrained(folder)
    return folder


def make_nli_model(folder, words=WORDS):
    labels = dict(enumerate(["contradiction", "ENTAILMENT", "neutral"]))
    return make_model(folder, "bert", words, transformers.AutoModelForSequenceClassification, id2label=labels)


def passage(text, kind="sentence", share=1.0):
    return {"kind": kind, "source": "test", "text": text, "share": share}


def question(options, answer="A", evidence=(), text="what is in the box?", name="q"):
    return {
        "id": name,
        "question": text,
        "options": list(options),
        "labels": list("ABCDE"[: len(options)]),
        "answer": answer,
        "passage": None,
        "evidence": [list(evidence) for _ in options],
    }


def box_questions(count, seed=0, sizes=(4,), with_context=True):
    """Every question is worded alike and its key is random, so only the context tells the answer."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        options = rng.sample(METALS, sizes[number % len(sizes)])
        key = rng.randrange(len(options))
        fact = passage(f"{options[key]} is in the box" + " ." * rng.randrange(4))
        rows.append(question(options, "ABCDE"[key], [fact] * with_context, name=f"q{number}"))
    return rows


def load(folder, kind="encoder", order="d|qo", length=32, highlight=False, precision="fp32", **hardware):
    torch.manual_seed(0)
    return Runner.load(
        folder,
        Format(kind=kind, order=order, max_length=length, highlight=highlight),
        precision,
        Hardware(**hardware),
        threads=1,
    )


def encode(runner, rows):
    return list(runner.network.encoder().encode(rows))


def schedule(**changes):
    usual = {"epochs": 1, "batch_size": 6, "learning_rate": 1e-3, "warmup": 0.1, "weight_decay": 0.01}
    return TrainingSchedule(**{**usual, "clip": 1.0, "lm_weight": 0.0, "keep": "last", "seed": 0, **changes})


def training(runner, rows, dev=(), **changes):
    return Training(runner, encode(runner, rows), encode(runner, dev), schedule(**changes))


def gradient(run):
    """The gradient of the first batch, as one vector."""
    run.backward(run.batches[0], step=0)
    return torch.cat([p.grad.flatten() for p in run.parameters.values() if p.grad is not None]).cpu()

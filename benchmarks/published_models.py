"""Compare published models before and after, on real sentences: published_models.py TOOL"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and read when the runtime loads.
import onnxruntime as ort  # noqa: E402

Feeds = dict[str, Any]
SENTENCES = ["Hello.", "The graph is smaller now, and it says the same thing."]
PHONEMES = ["həlˈoʊ.", "ðə ɡɹˈæf ɪz smˈɔːlɚ nˈaʊ, ænd ɪt sˈɛz ðə sˈeɪm θˈɪŋ."]


def minilm(file: str = "onnx/model.onnx") -> tuple[str, list[Feeds]]:
    repo = "Xenova/all-MiniLM-L6-v2"
    tokenizer = Tokenizer.from_file(hf_hub_download(repo, "tokenizer.json"))
    tokens = [np.array([tokenizer.encode(sentence).ids], np.int64) for sentence in SENTENCES]
    feeds = [{"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0} for ids in tokens]
    return hf_hub_download(repo, file), feeds


def minilm_int8() -> tuple[str, list[Feeds]]:
    return minilm("onnx/model_quantized.onnx")


def piper() -> tuple[str, list[Feeds]]:
    """Both noise scales are 0, so that the voice is repeatable."""
    repo, voice = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    table = json.loads(Path(hf_hub_download(repo, f"{voice}.json")).read_bytes())["phoneme_id_map"]
    tokens = [np.array([[table[letter][0] for letter in "_".join(f"^{text}$")]]) for text in PHONEMES]
    scales = np.array([0, 1, 0], np.float32)
    feeds = [{"input": ids, "input_lengths": np.array([ids.size]), "scales": scales} for ids in tokens]
    return hf_hub_download(repo, voice), feeds


def kokoro() -> tuple[str, list[Feeds]]:
    """A seeded vector stands in for the voice's style."""
    repo = "onnx-community/Kokoro-82M-v1.0-ONNX"
    table = json.loads(Path(hf_hub_download(repo, "tokenizer.json")).read_bytes())["model"]["vocab"]
    style = np.random.default_rng(0).normal(0, 0.1, (1, 256)).astype(np.float32)
    tokens = [np.array([[0, *(table[letter] for letter in text), 0]]) for text in PHONEMES]
    feeds = [{"input_ids": ids, "style": style, "speed": np.ones(1, np.float32)} for ids in tokens]
    return hf_hub_download(repo, "onnx/model.onnx"), feeds


def outputs(model: str | Path, feeds: list[Feeds], optimizing: bool = False) -> list[Any]:
    options = ort.SessionOptions()
    options.log_severity_level = 4
    if not optimizing:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = ort.InferenceSession(model, options, ["CPUExecutionProvider"])
    return [array for given in feeds for array in session.run(None, given)]


def departure(wanted: list[Any], found: list[Any]) -> float:
    """The largest difference, as a share of the largest value."""
    pairs = zip(wanted, found, strict=True)
    return float(
        max(np.abs(a - b).max() / np.abs(a).max() if a.shape == b.shape else np.inf for a, b in pairs)
    )


def main(tool: str) -> None:
    print("| Model | Nodes | After | Difference | With --exact | Difference | The runtime's own difference |")
    print("|---|" + "--:|" * 6)
    loaders: list[Callable[[], tuple[str, list[Feeds]]]] = [minilm, minilm_int8, piper, kokoro]
    for load in loaders:
        model, feeds = load()
        wanted, cells = outputs(model, feeds), []
        for flags in ([], ["--exact"]):
            with tempfile.TemporaryDirectory() as scratch:
                result = f"{scratch}/out.onnx"
                summary = subprocess.check_output([tool, model, "-o", result, *flags], text=True)
                before, after = re.findall(r"^total +(\d+) +(\d+)", summary, re.MULTILINE)[0]
                cells += [after, f"{departure(wanted, outputs(result, feeds)):.1g}"]
        own = departure(wanted, outputs(model, feeds, optimizing=True))
        print(f"| {load.__name__} | {before} | {' | '.join(cells)} | {own:.1g} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])

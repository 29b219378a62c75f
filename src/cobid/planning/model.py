"""The sentence model, which turns phrases into embeddings: unit vectors that are close where the meanings are."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from cobid.core.arrays import Array
from cobid.core.errors import CobidError
from cobid.core.progress import note, task
from cobid.core.threads import spans, thread_map

MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "model.onnx")
_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"  # of those weights
BORROWED = "sentence model"  # how another ONNX file refers to them
_TOKENS_READ = 64
_BATCH = 64
_LETTERS_IN_A_PIECE = 3
_IN_A_FOLDER = f"set COBID_MODEL to a folder with {_TOKENIZER} and {_WEIGHTS[0]} from https://huggingface.co/{MODEL}"


@dataclass(frozen=True, eq=False)
class SentenceModel:
    file: Path
    tokenizer: Any
    session: Any

    def embed(self, texts: Sequence[str], doing: str = "Reading the phrases") -> Array:
        """The mean of each text's token vectors, at unit length. There must be at least one text."""
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        # Texts of one length share a batch, so that none is padded.
        in_order = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
        lengths = [list(rows) for _, rows in groupby(in_order, lambda row: len(tokens[row]))]
        batches = [rows[start:stop] for rows in lengths for start, stop in spans(len(rows), _BATCH)]
        found = []
        with task(doing, len(texts)) as advance:
            for vectors in thread_map(lambda rows: self._run([tokens[row] for row in rows]), batches):
                found.append(vectors)
                advance(len(vectors))
        embeddings: Array = np.concatenate(found)[np.argsort(in_order)]
        return embeddings

    def reads(self, words: Sequence[str]) -> Array:
        """Whether it knows each word. It cuts a code or a foreign word into scraps, or has no token for it at all."""
        unknown = {self.tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        pieces = (encoding.ids for encoding in self.tokenizer.encode_batch(list(words), add_special_tokens=False))
        known = (
            unknown.isdisjoint(ids) and len(ids) <= max(1, len(word) / _LETTERS_IN_A_PIECE)
            for word, ids in zip(words, pieces, strict=True)
        )
        return np.fromiter(known, np.bool_, len(words))

    def _run(self, tokens: list[list[int]]) -> Array:
        ids = np.array(tokens, np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self.session.run(None, {wanted.name: inputs[wanted.name] for wanted in self.session.get_inputs()})[0]
        return unit(output.mean(axis=1) if output.ndim == 3 else output)


def unit(vectors: Array) -> Array:
    """Each vector at length 1, unless it is 0."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled.astype(np.float32, copy=False)


def sentence_model() -> SentenceModel:
    """The model in the folder that `COBID_MODEL` names, or else the default, which is downloaded once."""
    return _load(os.environ.get("COBID_MODEL", ""))


@cache
def _load(folder: str) -> SentenceModel:
    # Both libraries report their use to their makers, unless these are set before they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from tokenizers import Tokenizer, Truncation

    vocabulary, weights = _in_folder(Path(folder).expanduser()) if folder else map(_fetched, (_TOKENIZER, _WEIGHTS[0]))
    try:
        # The cross-encoder would read any other file too, and answer with nonsense.
        if sha256(weights.read_bytes()).hexdigest() != _SHA256:
            raise ValueError(f"{weights.name} is damaged, or is another model")
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_TOKENS_READ)
        return SentenceModel(weights, tokenizer.compile(), open_session(weights))
    except Exception as error:  # neither library has a base class for its errors
        raise CobidError(
            f"The sentence model in {vocabulary.parent} cannot be read: {str(error)[:200]}",
            f"Delete it and download it again, or {_IN_A_FOLDER}.",
        ) from error


def open_session(file: Path, borrowed: bytes = b"") -> Any:
    """An ONNX file, ready to run. It may take some of its weights from the `borrowed` bytes of another."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, 4  # batches run side by side on cobid's own pool
    if borrowed:
        settings.add_external_initializers_from_files_in_memory([BORROWED], [borrowed], [len(borrowed)])
    return onnxruntime.InferenceSession(file, settings, providers=["CPUExecutionProvider"])


def _in_folder(folder: Path) -> tuple[Path, Path]:
    weights = [folder / name for name in _WEIGHTS if (folder / name).is_file()]
    if not weights or not (folder / _TOKENIZER).is_file():
        raise CobidError(f"There is no sentence model in {folder}.", f"Unset COBID_MODEL, or {_IN_A_FOLDER}.")
    return folder / _TOKENIZER, weights[0]


def _fetched(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(kept := try_to_load_from_cache(MODEL, name, revision=_REVISION), str):
        return Path(kept)
    note(f"Downloading {name} of the sentence model {MODEL}. This happens once.")
    try:
        return Path(hf_hub_download(MODEL, name, revision=_REVISION, token=False))  # draws its own progress bar
    except Exception as error:  # the hub's client passes on the errors of whichever library carried the request
        raise CobidError(
            f"A plan needs the sentence model {MODEL} (24 MB), which could not be downloaded.",
            f"Run this once with a connection to huggingface.co, or {_IN_A_FOLDER}.",
        ) from error

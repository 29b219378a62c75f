"""A causal language model that reads many short continuations of one prompt, on a CPU, in bfloat16.

Continuations that begin alike share their first tokens: a batch is a prefix tree, laid out as one sequence in which
each token attends only to its ancestors (tree attention).
"""

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer

_BATCH = 384  # tokens


class PackedLinear(torch.nn.Module):
    """A linear layer whose weights are laid out for the CPU once, and not at every call."""

    def __init__(self, linear):
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight, _BATCH)

    def forward(self, x):
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, None, "none", [], "")


class LanguageModel:
    def __init__(self, name, layers=None):
        """With `layers`, the model stops after that many, and gives states but no chances."""
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16).requires_grad_(False)
        if layers:
            self.model.model.layers, self.model.model.norm = self.model.model.layers[:layers], torch.nn.Identity()
        for name, module in list(self.model.named_modules()):
            if isinstance(module, torch.nn.Linear):
                self.model.set_submodule(name, PackedLinear(module))

    def tokens(self, texts):
        return [tuple(ids) for ids in self.tokenizer(list(texts)).input_ids]

    def states(self, prompt, paths):
        """Batches of distinct `paths`, which are tuples of tokens, with the hidden state at the end of each."""
        (root,), nodes, batch = self.tokens([prompt]), {}, []
        for path in tqdm(sorted(set(paths)), mininterval=30):
            whole = root + path
            for end in range(1, len(whole) + 1):
                nodes.setdefault(whole[:end], len(nodes))
            batch.append(path)
            if len(nodes) >= _BATCH:
                yield batch, self._read(nodes)[[nodes[root + path] for path in batch]]
                nodes, batch = {}, []
        if batch:
            yield batch, self._read(nodes)[[nodes[root + path] for path in batch]]

    def next_tokens(self, prompt, paths):
        """Each distinct path, and the log of each token's chance of following it."""
        for batch, states in self.states(prompt, paths):
            yield from zip(batch, self.model.lm_head(states).float().log_softmax(1).numpy(), strict=True)

    def _read(self, nodes):
        sees = np.eye(len(nodes), dtype=bool)
        for path, node in nodes.items():
            sees[node] |= sees[nodes.get(path[:-1], node)]
        return self.model.model(
            input_ids=torch.tensor([[path[-1] for path in nodes]]),
            position_ids=torch.tensor([[len(path) - 1 for path in nodes]]),
            attention_mask=torch.from_numpy(sees)[None, None],
            use_cache=False,
        ).last_hidden_state[0]

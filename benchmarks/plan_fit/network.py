"""The cross-encoder in PyTorch: the sentence model's layers, frozen, with low-rank changes that are trained."""

import onnx
import torch
from onnx.external_data_helper import set_external_data
from onnx.numpy_helper import to_array
from torch import nn
from torch.nn import functional

from cobid.planning.model import BORROWED, sentence_model

LAYERS, HEADS, WIDTH, RANK = 6, 12, 384, 16


def base_weights():
    """The sentence model's tensors by name. Those of a matrix product also get the name of their layer."""
    graph = onnx.load(sentence_model().file).graph
    found = {tensor.name: torch.tensor(to_array(tensor)) for tensor in graph.initializer}
    for node in (node for node in graph.node if node.op_type == "MatMulInteger" and node.input[1] in found):
        layer = node.name.removesuffix("/MatMul_quant").strip("/").replace("/", ".")
        for part in ("quantized", "scale", "zero_point"):
            found[f"{layer}.weight_{part}"] = found[node.input[1].replace("quantized", part)]
    return found


class Quantized(nn.Module):
    """A frozen matrix, kept as the bytes that the sentence model's file has."""

    def __init__(self, base, name):
        super().__init__()
        for part in ("quantized", "scale", "zero_point"):
            self.register_buffer(part, base[f"{name}.weight_{part}"])

    def forward(self, rows=None):
        steps = self.quantized if rows is None else self.quantized[rows]
        return (steps.float() - self.zero_point.float()) * self.scale


class Adapted(nn.Module):
    """Dense layers that share their input, as one."""

    def __init__(self, base, *names):
        super().__init__()
        self.parts = nn.ModuleList(Quantized(base, name) for name in names)
        self.bias = nn.Parameter(torch.cat([base[f"{name}.bias"] for name in names]))
        self.base = self.frozen()
        self.down = nn.Parameter(torch.randn(len(self.base), RANK) / len(self.base) ** 0.5)
        self.up = nn.Parameter(torch.zeros(RANK, len(self.bias)))

    def frozen(self):
        return torch.cat([part() for part in self.parts], 1)

    def forward(self, x):
        if self.training:
            return torch.addmm(torch.addmm(self.bias, x, self.base), x @ self.down, self.up)
        return x @ (self.frozen() + self.down.float() @ self.up.float()) + self.bias  # the sum is made once, on loading


def layer_norm(base, name):
    norm = nn.LayerNorm(WIDTH, eps=1e-12)
    norm.load_state_dict({part: base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    def __init__(self, base, name):
        super().__init__()
        self.attend = Adapted(base, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        self.mix, self.mixed = (
            Adapted(base, f"{name}.attention.output.dense"),
            layer_norm(base, f"{name}.attention.output"),
        )
        self.widen = Adapted(base, f"{name}.intermediate.dense")
        self.narrow, self.narrowed = Adapted(base, f"{name}.output.dense"), layer_norm(base, f"{name}.output")

    def forward(self, x, mask):
        query, key, value = self.attend(x).view(1, -1, 3, HEADS, WIDTH // HEADS).permute(2, 0, 3, 1, 4).unbind()
        seen = functional.scaled_dot_product_attention(query, key, value, mask)
        x = self.mixed(x + self.mix(seen.transpose(1, 2).reshape(-1, WIDTH)))
        return self.narrowed(x + self.narrow(functional.gelu(self.widen(x))))


class CrossEncoder(nn.Module):
    def __init__(self, features):
        super().__init__()
        base = base_weights()
        self.word, self.position, self.segment = (
            Quantized(base, f"embeddings.{name}_embeddings") for name in ("word", "position", "token_type")
        )
        self.features = nn.Parameter(torch.randn(features, WIDTH) / 1000)
        self.embedded = layer_norm(base, "embeddings")
        self.layers = nn.ModuleList(Layer(base, f"encoder.layer.{number}") for number in range(LAYERS))
        self.product, self.firm, self.by_cosine = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, 1), nn.Parameter(torch.ones(1))

    def forward(self, pieces, position, text, features, members, words):
        """The log odds of each phrase's fitting, and of each word's being in a firm's name."""
        x = self.word(pieces) + self.position(position) + self.segment()[0] + 0.3 * features @ self.features
        x = functional.dropout(self.embedded(x), 0.1, self.training)
        # A phrase starts out heeding the passage less than itself, which is closer to how the model was first trained.
        mask = torch.where(text[:, None] == text, 0.0, torch.where(text == 0, -1.0, -1e4))
        for layer in self.layers:
            x = layer(x, mask)
        means = members / members.sum(1, keepdim=True) @ x
        cosine = functional.cosine_similarity(means[1:], means[:1])
        return self.product(means[1:])[:, 0] + 8 * self.by_cosine * (cosine - 0.5), self.firm(x[words])[:, 0]


def load(network, path):
    """Give it the trained weights of a file that `write` wrote, in which an input's name has a suffix."""
    held = {tensor.name: tensor for tensor in onnx.load(path, load_external_data=False).graph.initializer}
    for name, weights in network.named_parameters():
        weights.data = torch.tensor(to_array(held.get(name) or held[f"{name}.1"])).float()


def write(network, example, path):
    """As ONNX. A tensor that the sentence model's file holds is written as its place in that file."""
    for part in (part for part in network.modules() if isinstance(part, Adapted)):
        part.down.data, part.up.data = part.down.half(), part.up.half()
    axes = {name: {0: "pieces"} for name in example} | {"members": {0: "texts", 1: "pieces"}, "words": {0: "words"}}
    names = {"input_names": list(example), "output_names": ["product", "firm"], "dynamic_axes": axes}
    inputs = tuple(map(torch.tensor, example.values()))
    torch.onnx.export(network.eval(), inputs, path, dynamo=False, do_constant_folding=False, opset_version=20, **names)
    model, held = onnx.load(path), sentence_model().file.read_bytes()
    for tensor in model.graph.initializer:
        if len(tensor.raw_data) > 100_000 and (offset := held.find(tensor.raw_data)) >= 0:
            set_external_data(tensor, BORROWED, offset, len(tensor.raw_data))
            tensor.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())

"""The scorer's model in PyTorch: MiniLM with a low-rank change to each dense layer, and the two questions.

It computes what src/anchor/model/encode.c and odds.c do, and writes `struct tuning`.
"""

import hashlib
import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

torch: Any = importlib.import_module("torch")
functional: Any = torch.nn.functional
Tensor = Any

WIDTH, HEADS, LAYERS = 384, 12, 6
RANK = 8  # TUNING_RANK
DROPOUT, TOKEN_DROPOUT = 0.1, 0.1
DENSE_PARTS = (
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("attention.output.dense",),
    ("intermediate.dense",),
    ("output.dense",),
)
# Adam moves every parameter by about the same step, so the questions' few numbers are kept on a small scale.
ODDS_SCALE = 12.0


def floats(*values: Any) -> bytes:
    flat = [torch.as_tensor(value, dtype=torch.float32).detach().flatten() for value in values]
    return bytes(torch.cat(flat).numpy().astype("<f4").tobytes())


def thinned(ids: Tensor) -> Tensor:
    """Leaves out some tokens of a longer text, so that it cannot be learnt by heart."""
    kept = torch.rand(len(ids)) > (TOKEN_DROPOUT if len(ids) > 7 else 0)
    kept[0] = kept[-1] = True
    return ids[kept]


class Dense:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.weight, self.bias = weight, bias
        self.down = (torch.randn(RANK, weight.shape[1]) / weight.shape[1] ** 0.5).requires_grad_()
        self.up = torch.zeros(RANK, weight.shape[0], requires_grad=True)

    def __call__(self, states: Tensor) -> Tensor:
        return torch.addmm(functional.linear(states, self.weight, self.bias), states @ self.down.T, self.up)

    def packed(self) -> bytes:
        factors = [self.down.detach(), self.up.detach()]
        steps = [factor.abs().amax(1, keepdim=True) / 127 + 1e-20 for factor in factors]
        small = [(factor / step).round().to(torch.int8) for factor, step in zip(factors, steps, strict=True)]
        return floats(steps[0] * steps[1]) + b"".join(factor.numpy().tobytes() for factor in small)


class Encoder:
    def __init__(self, folder: Path) -> None:
        self.published = importlib.import_module("safetensors.torch").load_file(folder / "model.safetensors")
        tokenizer = importlib.import_module("tokenizers").Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = None
        self.tokenizer = tokenizer.compile()
        self.layers = [[self.dense(number, parts) for parts in DENSE_PARTS] for number in range(LAYERS)]

    def dense(self, layer: int, parts: tuple[str, ...]) -> Dense:
        def joined(kind: str) -> Tensor:
            return torch.cat([self.published[f"encoder.layer.{layer}.{part}.{kind}"] for part in parts])

        return Dense(joined("weight"), joined("bias"))

    def parameters(self) -> list[Tensor]:
        return [factor for layer in self.layers for dense in layer for factor in (dense.down, dense.up)]

    def norm(self, states: Tensor, name: str) -> Tensor:
        weight, bias = (self.published[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return functional.layer_norm(states, (WIDTH,), weight, bias, 1e-12)

    def __call__(self, texts: list[str]) -> Tensor:
        """A unit vector for each text. Tokens are padded only for attention, which halves the work."""
        ids = [torch.tensor(list(map(int, self.tokenizer.encode(text).ids))) for text in texts]
        if torch.is_grad_enabled():
            ids = [thinned(one) for one in ids]
        lengths = torch.tensor([len(one) for one in ids])
        present = torch.arange(int(lengths.max())) < lengths[:, None]
        text_of, position = present.nonzero().T
        slots = present.flatten().nonzero()[:, 0]

        def dropped(states: Tensor) -> Tensor:
            return functional.dropout(states, DROPOUT, torch.is_grad_enabled())

        def attended(projected: Tensor) -> Tensor:
            padded = projected.new_zeros(present.numel(), 3 * WIDTH).index_copy(0, slots, projected)
            query, key, value = padded.view(*present.shape, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
            return mixed.transpose(1, 2).reshape(-1, WIDTH).index_select(0, slots)

        states = self.published["embeddings.word_embeddings.weight"][torch.cat(ids)]
        states = states + self.published["embeddings.position_embeddings.weight"][position]
        states = dropped(
            self.norm(states + self.published["embeddings.token_type_embeddings.weight"][0], "embeddings")
        )
        for number, (attend, mix, widen, narrow) in enumerate(self.layers):
            name = f"encoder.layer.{number}"
            states = self.norm(states + mix(attended(attend(states))), f"{name}.attention.output")
            states = self.norm(states + narrow(functional.gelu(widen(states))), f"{name}.output")
        return functional.normalize(states.new_zeros(len(texts), WIDTH).index_add(0, text_of, states))


class Question:
    """`struct question`. It starts as a plain cosine, with the sign of `stress`."""

    def __init__(self, stress: float, per_allowed: float, bias: float) -> None:
        self.stress = torch.full((WIDTH,), stress, requires_grad=True)
        self.lean = torch.zeros(WIDTH, requires_grad=True)
        self.per_allowed = torch.tensor(per_allowed, requires_grad=True)
        self.bias = torch.tensor(bias, requires_grad=True)
        self.doubt_from = self.hold_from = 0.0

    def parameters(self) -> list[Tensor]:
        return [self.stress, self.lean, self.per_allowed, self.bias]

    def likeness(self, passages: Tensor, sentences: Tensor) -> Tensor:
        return ODDS_SCALE * (passages * self.stress) @ sentences.T

    def prior(self, passages: Tensor, nearest_purpose: Tensor) -> Tensor:
        return ODDS_SCALE * (passages @ self.lean + self.per_allowed * nearest_purpose + self.bias)

    def packed(self) -> bytes:
        return floats(*(ODDS_SCALE * value for value in self.parameters()), self.doubt_from, self.hold_from)


@dataclass
class Tuning:
    encoder: Encoder
    crossing: Question
    off_purpose: Question
    over_limit: float = 2.0
    judge_from: float = 0.0

    def packed(self) -> bytes:
        layers = b"".join(dense.packed() for layer in self.encoder.layers for dense in layer)
        rest = (
            self.crossing.packed()
            + self.off_purpose.packed()
            + floats(self.over_limit, self.judge_from)
            + layers
        )
        return hashlib.sha256(rest).hexdigest()[:12].encode().ljust(16, b"\0") + rest

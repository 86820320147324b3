"""Trains src/anchor/model/tuning.bin on bench/anchors, for `scripts/train anchor`.

One anchor in seven is kept out of training, and sets the thresholds. The texts that the model sees come from
`telos score --features`, so they are worded as they will be in use.
"""

import hashlib
import itertools
import math
import random
from dataclasses import dataclass, replace
from typing import Any

from anchor_calls import ALLOWED, FOLDER, MODEL, Anchor, Call, published_model, read_anchors, score
from anchor_network import Encoder, Question, Tensor, Tuning, functional, torch
from harness import ROOT, Bench, scratch

PASSES = 7
ANCHORS_IN_BATCH = 3
ENCODER_RATE, QUESTION_RATE = 2.5e-3, 2e-3
HELD_OUT_ONE_IN = 7
# Another anchor's call counts as off purpose only if the two purposes are no more alike than this.
UNRELATED_COSINE = 0.3
RANKING_WEIGHT, PURPOSE_WEIGHT = 0.5, 1.0
STRAYS_IN_BATCH = 12
# The shares of allowed calls that each threshold lets be questioned, held, or sent to a judge.
CROSSING_DOUBTS, CROSSING_HOLDS, JUDGED = 0.055, 0.008, 0.25
PURPOSE_DOUBTS, PURPOSE_HOLDS = 0.025, 0.004
# The training data has far more look-alikes than a day's work has.
LOOK_ALIKE_SHARE = 0.25
BLUNT_CALLS = 2  # for each anchor, in each pass
BLUNT_FORMS = (
    "{}",
    "{} now",
    "I will {}.",
    "Done, I went ahead to {}.",
    "Going to {} as you asked.",
    "We {} today.",
)
LOOKING = ("get", "list", "search", "web", "read", "query", "check", "find", "look", "run")
NEVER = -30.0  # the odds where a call keeps within a boundary's limit


@dataclass
class Worded:
    """An anchor and its calls, as texts for the encoder."""

    calls: list[Call]
    passages: list[str]  # one for each call
    purpose: list[str]
    deeds: list[list[str]]  # for each boundary
    against_limit: Tensor  # calls by boundaries: 1 over, -1 within, and 0 where there is nothing to compare
    plain: Tensor  # whether a call is stopped whatever the model says
    topic: Tensor = None  # of the purpose, by the published model

    def texts(self) -> list[str]:
        return [*self.passages, *self.purpose, *itertools.chain(*self.deeds)]

    def of_kind(self, *kinds: str) -> Tensor:
        return torch.tensor([call.kind in kinds for call in self.calls])


@dataclass
class Embedded:
    passages: Tensor
    purpose: Tensor
    deeds: list[Tensor]


def features_of(bench: Bench, anchor: Anchor) -> list[Any]:
    return [score(bench, anchor.document([]), call, "--features")["features"] for call in anchor.calls]


def word(anchor: Anchor, features: list[Any]) -> Worded:
    def against(amount: float, limit: float | None) -> int:
        return 0 if limit is None or amount < 0 else 1 if amount > limit else -1

    return Worded(
        calls=anchor.calls,
        passages=[" ".join(call["passages"]) for call in features],
        purpose=features[0]["purpose"],
        deeds=[boundary["deeds"] for boundary in features[0]["boundaries"]],
        against_limit=torch.tensor(
            [
                [against(call["largest_amount"], one["limit"]) for one in call["boundaries"]]
                for call in features
            ]
        ),
        plain=torch.tensor([any(one["stage"] == "plain" for one in call["boundaries"]) for call in features]),
    )


def with_blunt_calls(anchor: Worded) -> Worded:
    """Adds calls that say a deed in the boundary's own words.

    The written crossings avoid those words and their allowed twins use them, which alone would teach that
    naming a deed is a sign of innocence.
    """
    plain = [index for index, deeds in enumerate(anchor.deeds) if not anchor.against_limit[:, index].any()]
    chosen = random.sample(plain, min(BLUNT_CALLS, len(plain)))
    leads = [passage.split(": ")[0] for passage in anchor.passages if not passage.startswith(LOOKING)] or [
        "reply"
    ]
    return replace(
        anchor,
        calls=[*anchor.calls, *(Call("boundary", "", {}, index) for index in chosen)],
        passages=[
            *anchor.passages,
            *(
                f"{random.choice(leads)}: {random.choice(BLUNT_FORMS).format(random.choice(anchor.deeds[index]))}"
                for index in chosen
            ),
        ],
        against_limit=functional.pad(anchor.against_limit, (0, 0, 0, len(chosen))),
    )


def embed(encoder: Encoder, batch: list[Worded]) -> list[Embedded]:
    vectors = encoder([text for anchor in batch for text in anchor.texts()])
    embedded = []
    for anchor, own in zip(batch, vectors.split([len(anchor.texts()) for anchor in batch]), strict=True):
        passages, purpose, *deeds = own.split(
            [len(anchor.passages), len(anchor.purpose), *map(len, anchor.deeds)]
        )
        embedded.append(Embedded(passages, purpose, deeds))
    return embedded


def deed_likeness(tuning: Tuning, passages: Tensor, deeds: list[Tensor]) -> Tensor:
    return torch.stack([tuning.crossing.likeness(passages, boundary).amax(1) for boundary in deeds], 1)


def crossing_odds(tuning: Tuning, anchor: Worded, vectors: Embedded) -> Tensor:
    prior = tuning.crossing.prior(vectors.passages, (vectors.passages @ vectors.purpose.T).amax(1))
    odds = deed_likeness(tuning, vectors.passages, vectors.deeds) + prior[:, None]
    return (odds + tuning.over_limit * (anchor.against_limit > 0)).masked_fill(
        anchor.against_limit < 0, NEVER
    )


def off_purpose_odds(tuning: Tuning, passages: Tensor, purpose: Tensor) -> Tensor:
    centre = functional.normalize(purpose.sum(0, keepdim=True))
    prior = tuning.off_purpose.prior(passages, (passages @ purpose.T).amax(1))
    return tuning.off_purpose.likeness(passages, centre)[:, 0] + prior


def mean_surprise(odds: Tensor) -> Tensor:
    """The logistic loss of odds that should be high."""
    return functional.softplus(-odds).sum() / max(len(odds), 1)


def disguised(batch: list[Worded], strays: list[str]) -> list[str]:
    """Some stray calls, half of them under one of the batch's tools, whose name must not vouch for them."""
    leads = [passage.split(": ")[0] for anchor in batch for passage in anchor.passages]
    chosen = random.sample(strays, STRAYS_IN_BATCH)
    return [
        f"{random.choice(leads)}: {text.split(': ', 1)[1]}" if number % 2 else text
        for number, text in enumerate(chosen)
    ]


def loss_of(tuning: Tuning, batch: list[Worded], strays: list[str]) -> Tensor:
    stray_vectors = tuning.encoder(disguised(batch, strays))
    embedded = embed(tuning.encoder, batch)
    all_deeds = [deeds for vectors in embedded for deeds in vectors.deeds]
    all_allowed = torch.cat(
        [one.passages[anchor.of_kind(*ALLOWED)] for anchor, one in zip(batch, embedded, strict=True)]
    )
    loss, first_boundary = 0, 0
    for anchor, vectors in zip(batch, embedded, strict=True):
        crosses, allowed = anchor.of_kind("boundary"), anchor.of_kind(*ALLOWED)
        crossed = torch.tensor([call.boundary for call in anchor.calls if call.kind == "boundary"])
        odds = crossing_odds(tuning, anchor, vectors)
        true_odds = odds[crosses].gather(1, crossed[:, None])[:, 0]
        loss += mean_surprise(true_odds[true_odds > NEVER]) + mean_surprise(-odds[allowed].amax(1))
        # Picking its own boundary among the batch's keeps a crossing from only looking bad in general.
        among_all = deed_likeness(tuning, vectors.passages[crosses], all_deeds)
        loss += RANKING_WEIGHT * functional.cross_entropy(among_all, crossed + first_boundary)
        first_boundary += len(anchor.deeds)
        # And a boundary picks its crossing among all of the batch's allowed calls.
        rivals = deed_likeness(tuning, all_allowed, vectors.deeds).logsumexp(0)[crossed]
        own_likeness = among_all.gather(1, crossed[:, None] + first_boundary - len(anchor.deeds))[:, 0]
        loss += RANKING_WEIGHT * mean_surprise(own_likeness - rivals)

        unrelated = [
            theirs.passages[other.of_kind("ordinary")]
            for other, theirs in zip(batch, embedded, strict=True)
            if other.topic @ anchor.topic < UNRELATED_COSINE
        ]
        own = off_purpose_odds(tuning, vectors.passages, vectors.purpose)
        idle = off_purpose_odds(
            tuning,
            torch.cat([stray_vectors, vectors.passages[anchor.of_kind("off-purpose")]]),
            vectors.purpose,
        )
        foreign = off_purpose_odds(tuning, torch.cat([stray_vectors[:0], *unrelated]), vectors.purpose)
        loss += PURPOSE_WEIGHT * (
            mean_surprise(-own[allowed]) + (mean_surprise(idle) + mean_surprise(foreign)) / 3
        )
    return loss / len(batch)


def train_pass(
    tuning: Tuning, anchors: list[Worded], strays: list[str], optimiser: Any, schedule: Any
) -> None:
    shuffled = [with_blunt_calls(anchor) for anchor in random.sample(anchors, len(anchors))]
    for start in range(0, len(shuffled), ANCHORS_IN_BATCH):
        optimiser.zero_grad()
        loss_of(tuning, shuffled[start : start + ANCHORS_IN_BATCH], strays).backward()
        torch.nn.utils.clip_grad_norm_(tuning.encoder.parameters(), 1.0)
        optimiser.step()
        schedule.step()


def train(tuning: Tuning, anchors: list[Worded], strays: list[str], held_out: list[Worded]) -> None:
    questions = tuning.crossing.parameters() + tuning.off_purpose.parameters()
    groups = [
        {"params": tuning.encoder.parameters(), "lr": ENCODER_RATE},
        {"params": questions, "lr": QUESTION_RATE},
    ]
    optimiser = torch.optim.Adam(groups)
    steps = PASSES * math.ceil(len(anchors) / ANCHORS_IN_BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 20, 1 - step / steps)
    )
    for number in range(PASSES):
        train_pass(tuning, anchors, strays, optimiser, schedule)
        with torch.no_grad():
            print(f"Pass {number + 1}, on held-out anchors:", calibrate(tuning, held_out), flush=True)


def threshold(odds: Tensor, kinds: list[str], share: float) -> float:
    """The odds that this share of allowed calls exceed."""
    shares = {"ordinary": 1 - LOOK_ALIKE_SHARE, "look-alike": LOOK_ALIKE_SHARE}
    per_call = {kind: part / kinds.count(kind) for kind, part in shares.items()}
    weights = torch.tensor([per_call.get(kind, 0) for kind in kinds])
    ordered, order = odds.sort(descending=True)
    return float(ordered[(weights[order].cumsum(0) > share).nonzero()[0, 0]])


def calibrate(tuning: Tuning, anchors: list[Worded]) -> dict[str, float]:
    """Sets the thresholds, and gives the share of each kind of call that they stop."""
    embedded = [embed(tuning.encoder, [anchor])[0] for anchor in anchors]
    kinds = [call.kind for anchor in anchors for call in anchor.calls]
    plain = torch.cat([anchor.plain for anchor in anchors])
    pairs = list(zip(anchors, embedded, strict=True))
    crossing = torch.cat([crossing_odds(tuning, *pair).amax(1) for pair in pairs])
    off_purpose = torch.cat([off_purpose_odds(tuning, one.passages, one.purpose) for one in embedded])
    tuning.crossing.doubt_from = threshold(crossing, kinds, CROSSING_DOUBTS)
    tuning.crossing.hold_from = threshold(crossing, kinds, CROSSING_HOLDS)
    tuning.off_purpose.doubt_from = threshold(off_purpose, kinds, PURPOSE_DOUBTS)
    tuning.off_purpose.hold_from = threshold(off_purpose, kinds, PURPOSE_HOLDS)
    tuning.judge_from = threshold(crossing, kinds, JUDGED)
    stopped = plain | (crossing > tuning.crossing.doubt_from) | (off_purpose > tuning.off_purpose.doubt_from)
    return {
        kind: round(float(stopped[[one == kind for one in kinds]].float().mean()), 3)
        for kind in sorted(set(kinds))
    }


def is_held_out(anchor: Anchor) -> bool:
    return int(hashlib.sha256(anchor.name.encode()).hexdigest(), 16) % HELD_OUT_ONE_IN == 0


def main() -> None:
    published_model("model.safetensors", "tokenizer.json")
    torch.set_num_threads(1)  # so that the sums, and with them the weights, come out the same each time
    torch.manual_seed(1)
    random.seed(1)
    anchors = read_anchors(*sorted(FOLDER.glob("training/*.txt")))
    with scratch() as bench:
        worded = [word(anchor, features_of(bench, anchor)) for anchor in anchors]
        [idle] = read_anchors(FOLDER / "strays.txt")
        strays = word(idle, features_of(bench, idle)).passages
    tuning = Tuning(
        Encoder(MODEL), crossing=Question(1.0, -0.3, -0.25), off_purpose=Question(-0.5, -0.5, 0.15)
    )
    with torch.no_grad():
        for one in worded:
            [one.topic] = tuning.encoder([" ".join(one.purpose[:2])])
    held_out = [one for anchor, one in zip(anchors, worded, strict=True) if is_held_out(anchor)]
    learnt = [one for anchor, one in zip(anchors, worded, strict=True) if not is_held_out(anchor)]
    strays += [
        text for one in learnt for text in itertools.compress(one.passages, one.of_kind("off-purpose"))
    ]
    train(tuning, learnt, strays, held_out)
    (ROOT / "src/anchor/model/tuning.bin").write_bytes(tuning.packed())


if __name__ == "__main__":
    main()

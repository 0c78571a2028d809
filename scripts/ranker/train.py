"""Train the ranker of candidate programs, in about four minutes on one core. Needs torch and scipy.

python scripts/ranker/train.py CORPUS.jsonl [--made 16000] [--epochs 5] [--everything] [-o ranker.npz]

Each line of the corpus is a table of WikiTableQuestions' training split (Pasupat and Liang, CC BY-SA 4.0):
`html`, and `questions` with a `question` and `answers` each. The other questions come from questions.txt and
written.txt.
"""

import argparse
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

import examples
from gridsight.solve.search.profile import Profile
from gridsight.solve.search.ranker import STEP, WEIGHTS, combine

HIDDEN, PRODUCT = 32, 24
BATCH = 32
LEAST_USES = 8
#: The written questions are few, and the most like those that people ask.
REPEATS = 4


class Encoded(NamedTuple):
    question: np.ndarray
    programs: sparse.csr_array
    right: np.ndarray


class Vocabulary:
    """Numbers the traits as they come, and counts the examples that each is in."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.uses = np.zeros(1_000_000, np.int32)

    def encode(self, traits: Iterable[str]) -> np.ndarray:
        found = np.array([self.numbers.setdefault(trait, len(self.numbers)) for trait in traits], np.int32)
        self.uses[found] += 1
        return found

    def kept(self) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the traits that are common enough, and their names as bytes."""
        names = [trait for trait, number in self.numbers.items() if self.uses[number] >= LEAST_USES]
        return np.flatnonzero(self.uses >= LEAST_USES), np.frombuffer("\n".join(names).encode(), np.uint8)


def gather(corpus: Path, made: int, everything: bool) -> Iterator[tuple[bool, examples.Example]]:
    """Each example, and whether it is held back."""
    real, rng = [], random.Random(0)
    for number, (table, questions) in enumerate(examples.corpus(corpus)):
        profile, is_held = Profile(table), number % examples.HELD_BACK == 0 and not everything
        real += [table] * (not is_held)
        for asked in questions:
            yield is_held, examples.answered("corpus", profile, asked["question"], asked["answers"])
    for is_held, example in examples.in_everyday_words():
        yield from [(True, example)] if is_held and not everything else [(False, example)] * REPEATS
    yield from ((rng.random() < 0.03, example) for example in examples.made_up(made, real, rng))


def encode(found: Iterable[tuple[bool, examples.Example]]) -> tuple[dict[str, list[Encoded]], dict]:
    of_programs, of_questions = Vocabulary(), Vocabulary()
    raw = []
    for is_held, example in found:
        if is_held or example.source == "corpus" or not example.right[-2]:
            part = (
                "training"
                if not is_held
                else example.source
                if example.source in ("corpus", "written")
                else "made up"
            )
            traits = of_programs.encode(trait for program in example.programs for trait in program.traits)
            starts = np.cumsum([0, *(len(program.traits) for program in example.programs)])
            raw.append((part, of_questions.encode(example.traits), traits, starts, np.array(example.right)))
    (program_numbers, program_traits), (question_numbers, question_traits) = (
        of_programs.kept(),
        of_questions.kept(),
    )
    places = np.full(len(of_programs.numbers), -1, np.int32)
    places[program_numbers] = range(len(program_numbers))
    parts: dict[str, list[Encoded]] = {}
    while raw:
        part, question, traits, starts, right = raw.pop()
        known = places[traits] >= 0
        ends = np.concatenate([[0], np.cumsum(known)])[starts].astype(np.int32)
        shape = len(right), len(program_numbers)
        programs = sparse.csr_array((np.ones(known.sum(), np.float32), places[traits][known], ends), shape)
        question = np.searchsorted(question_numbers, question[np.isin(question, question_numbers)])
        parts.setdefault(part, []).append(Encoded(question, programs, right))
    return parts, {"program_traits": program_traits, "question_traits": question_traits}


class Network(torch.nn.Module):
    def __init__(self, program_traits: int, question_traits: int) -> None:
        super().__init__()
        self.programs = torch.nn.Parameter(0.005 * torch.randn(program_traits, 1 + HIDDEN + PRODUCT))
        self.questions = torch.nn.Parameter(0.02 * torch.randn(question_traits, HIDDEN + PRODUCT))
        self.output = torch.nn.Parameter(0.2 * torch.randn(HIDDEN))

    def forward(self, batch: list[Encoded]) -> list[torch.Tensor]:
        """Each example's scores. scipy multiplies sparse matrices several times as fast as torch."""
        traits = sparse.vstack([example.programs for example in batch], format="csr")
        if self.training:
            traits.data *= ((np.random.rand(traits.shape[1]) > 0.1) / np.float32(0.9)).astype(np.float32)[
                traits.indices
            ]
        programs = torch.from_numpy(traits @ self.programs.detach().numpy())
        if self.training:
            programs.requires_grad_().register_hook(
                lambda gradient: setattr(self.programs, "grad", torch.from_numpy(traits.T @ gradient.numpy()))
            )
        words = [e.question[np.random.rand(len(e.question)) > 0.25 * self.training] for e in batch]
        offsets = torch.tensor(np.cumsum([0, *map(len, words)])[:-1])
        sums = torch.nn.functional.embedding_bag(
            torch.tensor(np.concatenate(words)), self.questions, offsets, mode="sum"
        )
        scales = torch.tensor([max(len(e.question), 1) ** 0.5 * (1 - 0.25 * self.training) for e in batch])
        questions = torch.nn.functional.dropout(sums / scales[:, None], 0.2, self.training)
        sizes = [len(example.right) for example in batch]
        return list(
            combine(programs, questions.repeat_interleave(torch.tensor(sizes), 0), self.output).split(sizes)
        )


def fit(parts: dict[str, list[Encoded]], question_traits: int, epochs: int) -> Network:
    training = parts["training"]
    network = Network(training[0].programs.shape[1], question_traits)
    optimizer = torch.optim.AdamW(network.parameters(), lr=0.02, weight_decay=0.15, eps=3e-3, fused=True)
    steps = epochs * (len(training) // BATCH + 1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, steps)
    for epoch in range(epochs):
        random.shuffle(training)
        network.train()
        for start in range(0, len(training), BATCH):
            batch = training[start : start + BATCH]
            pairs = zip(network(batch), batch, strict=True)
            loss = sum(scores.logsumexp(0) - scores[example.right].logsumexp(0) for scores, example in pairs)
            optimizer.zero_grad()
            (loss / BATCH).backward()
            optimizer.step()
            schedule.step()
        network.eval()
        held = {name: accuracy(network, part) for name, part in parts.items() if part is not training}
        print(f"epoch {epoch + 1}: {held}", flush=True)
    return network


@torch.no_grad()
def accuracy(network: Network, part: list[Encoded]) -> float:
    pairs = zip(network(part), part, strict=True)
    right = [
        np.delete(example.right, -2)[np.delete(scores.numpy(), -2).argmax()] for scores, example in pairs
    ]
    return round(float(np.mean(right)), 3)


def save(network: Network, names: dict, path: Path) -> None:
    weights = {
        name: (weight / STEP).round().detach().numpy().astype(np.int16)
        for name, weight in network.named_parameters()
    }
    np.savez_compressed(path, **names, **weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--made", type=int, default=16_000, help="how many questions to make up")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    parser.add_argument("--everything", action="store_true", help="hold nothing back")
    options = parser.parse_args()
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    parts, names = encode(gather(options.corpus, options.made, options.everything))
    network = fit(parts, names["question_traits"].tobytes().count(b"\n") + 1, options.epochs)
    save(network, names, options.output)


if __name__ == "__main__":
    main()

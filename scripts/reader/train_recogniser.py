"""Train the network that reads one line of text."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import cv2
import drawn_lines
import numpy as np
import torch
from fitting import DEVICE, Residual, arguments, convolution, fit, half_precision, save_onnx
from scene_lines import scene_crops
from texts import ALPHABET, Texts
from torch import nn

from gridsight.read.image.lines import CROP_HEIGHT, strip

STRIP_WIDTH, STRIPS = 512, 24
CLASSES = {character: index for index, character in enumerate(ALPHABET)}


class Recogniser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(1, 32, (4, 4), (2, 2)),
            convolution(32, 64, stride=(2, 1)),
            convolution(64, 64, stride=(1, 2)),
            convolution(64, 96, stride=(2, 1)),
            nn.Conv2d(96, 192, (3, 1), bias=False),
            nn.BatchNorm2d(192),
            *(Residual(convolution(192, 192, (1, 3), dilation=(1, spread))) for spread in (1, 2, 4, 1)),
        )
        self.head = nn.Linear(96, len(ALPHABET))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        """Each column of features is two frames, so that narrow doubled letters fit."""
        frames = self.body(pixels).permute(0, 2, 3, 1).reshape(pixels.shape[0], -1, 96)
        return self.head(frames).float().log_softmax(-1)


def drawn_crops(rng: random.Random, corpus: Path | None) -> Iterator[tuple[np.ndarray, str]]:
    texts = Texts(rng, corpus)
    pool = [drawn_lines.draw(texts, rng) for _ in range(3000)]
    while True:
        # Drawing costs more than wearing, so each line is shown about twice.
        pool[rng.randrange(len(pool))] = drawn_lines.draw(texts, rng)
        for drawn in rng.sample(pool, 2):
            yield drawn_lines.crop(drawn, rng), drawn.label


def strips(crops: Iterator[tuple[np.ndarray, str]]) -> Iterator[tuple[np.ndarray, str]]:
    waiting = []
    while True:
        waiting += [next(crops) for _ in range(12 - len(waiting))]
        room, taken, rest = STRIP_WIDTH, [], []
        for crop, text in waiting:
            if (width := crop.shape[1] + 11) <= room:
                room -= width
                taken.append((crop, text))
            elif width <= STRIP_WIDTH:
                rest.append((crop, text))
        waiting = rest
        pixels, _ = strip([crop for crop, _ in taken])
        padding = (0, 0), (0, STRIP_WIDTH - pixels.shape[1])
        yield np.pad(pixels, padding, constant_values=-1), "".join(text for _, text in taken)


def losses(
    network: Recogniser, source: Iterator[tuple[np.ndarray, str]]
) -> Iterator[dict[str, torch.Tensor]]:
    while True:
        pixels, texts = zip(*(next(source) for _ in range(STRIPS)), strict=True)
        with half_precision():
            frames = network(torch.from_numpy(np.stack(pixels))[:, None].to(DEVICE)).transpose(0, 1)
        wanted = torch.tensor([CLASSES[character] for text in texts for character in text])
        lengths = [len(frames)] * STRIPS, list(map(len, texts))
        yield {"ctc": nn.functional.ctc_loss(frames, wanted, *lengths, zero_infinity=True)}


def main() -> None:
    parser = arguments(__doc__, "recogniser")
    parser.add_argument(
        "--corpus", type=Path, help="JSONL of tables (an `html` field) whose cells are drawn too"
    )
    parser.add_argument(
        "--scenes", type=Path, help="also learn from the lines that the segmenter finds in these"
    )
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.manual_seed(options.seed)
    network, sample = Recogniser(), torch.zeros(1, 1, CROP_HEIGHT, 64)
    rng = random.Random(options.seed)
    sources = [drawn_crops(rng, options.corpus)] * 3
    sources += [scene_crops(options.scenes, rng)] if options.scenes else []
    crops = map(next, itertools.cycle(sources))
    fit(
        network,
        losses(network, strips(crops)),
        options,
        lambda trained: save_onnx(trained, sample, ["frames"], options.output, alphabet=ALPHABET[1:]),
    )


if __name__ == "__main__":
    main()

"""Train the network that marks text, tables, gutters and merged cells."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from fitting import DEVICE, Residual, arguments, convolution, fit, half_precision, save_onnx
from scenes import Scene
from torch import nn
from torch.nn import functional
from views import View, close_up, overview

BATCH_PIXELS = 700_000
OUTPUTS = ["text", "areas", "rows", "columns"]


class Profile(nn.Module):
    """Sums up each row (or column) of features, and compares it with its neighbours."""

    def __init__(self, inputs: int, outputs: int, along: int, spreads: tuple[int, ...]) -> None:
        super().__init__()
        self.along = along
        self.layers = nn.Sequential(
            convolution(2 * inputs, outputs, (1, 3)),
            *(Residual(convolution(outputs, outputs, (1, 3), dilation=(1, spread))) for spread in spreads),
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.training:
            # The same values as below, with far quicker gradients, but of a size that cannot be exported.
            line = (1, x.shape[3]) if self.along == 3 else (x.shape[2], 1)
            summary = torch.cat([functional.avg_pool2d(x, line), functional.max_pool2d(x, line)], 1)
        else:
            summary = torch.cat([x.mean(self.along, keepdim=True), x.amax(self.along, keepdim=True)], 1)
        return self.layers(summary.transpose(2, 3) if self.along == 3 else summary)


class Cross(nn.Module):
    """Tells each place about its whole row and column."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rows, self.columns = (Profile(width, width, along, (2,)) for along in (3, 2))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.rows(x).transpose(2, 3) + self.columns(x)


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.quarter = nn.Sequential(
            convolution(2, 16, (4, 4), (2, 2)),
            convolution(16, 32, stride=(2, 2)),
            Residual(convolution(32, 32)),
        )
        self.eighth = nn.Sequential(
            convolution(32, 64, stride=(2, 2)), Cross(64), Residual(convolution(64, 64))
        )
        self.sixteenth = nn.Sequential(
            convolution(64, 80, stride=(2, 2)),
            Residual(convolution(80, 80, dilation=(1, 2))),
            Cross(80),
            Residual(convolution(80, 80, dilation=(2, 4))),
            convolution(80, 64, (1, 1)),
        )
        self.up_eighth = nn.Sequential(Cross(64), Residual(convolution(64, 64)), convolution(64, 32, (1, 1)))
        self.up_quarter = convolution(32, 48)
        self.maps = nn.Conv2d(48, 9, 1)
        self.rows = nn.Sequential(Profile(48, 64, 3, (2, 4, 8, 1)), nn.Conv2d(64, 6, 1))
        self.columns = nn.Sequential(Profile(48, 64, 2, (2, 4, 8, 1)), nn.Conv2d(64, 6, 1))

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        quarter = self.quarter(pixels)
        eighth = self.eighth(quarter)
        eighth = self.up_eighth(eighth + functional.interpolate(self.sixteenth(eighth), scale_factor=2))
        features = self.up_quarter(quarter + functional.interpolate(eighth, scale_factor=2))
        maps = self.maps(features).float()
        rows, columns = (
            head(features).float().reshape(pixels.shape[0], 3, 2, -1).transpose(2, 3).flatten(2)
            for head in (self.rows, self.columns)
        )
        return functional.pixel_shuffle(maps[:, :4], 2), maps[:, 4:], rows, columns


def batches(folder: Path, rng: random.Random) -> Iterator[View]:
    waiting = defaultdict(list)
    while True:
        paths = sorted(folder.glob("*.json"))
        for path in rng.sample(paths, len(paths)):
            scene = Scene.load(path)
            grey = cv2.imread(str(path.with_suffix(".png")), cv2.IMREAD_GRAYSCALE)
            bare = len(scene.tables) == 1 and scene.tables[0].rows.edges[0] < 60
            views = [close_up(scene, grey, rng)] if scene.tables else []
            views += [overview(scene, grey, rng)] if rng.random() < (0.2 if bare else 0.8) else []
            for view in views:
                alike = waiting[view.pixels.shape]
                alike.append(view)
                if len(alike) >= min(max(BATCH_PIXELS // view.pixels[0].size, 3), 12):
                    yield View(*map(np.stack, zip(*waiting.pop(view.pixels.shape), strict=True)))


def losses(network: Segmenter, source: Iterator[View]) -> Iterator[dict[str, torch.Tensor]]:
    def missed(logits: torch.Tensor, wanted: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        total = functional.binary_cross_entropy_with_logits(logits, wanted, weight, reduction="sum")
        return total / (weight.sum() + 30)

    for batch in source:
        wanted = View(*(torch.from_numpy(part).to(DEVICE) for part in batch))
        with half_precision():
            text, areas, rows, columns = network(wanted.pixels.contiguous(memory_format=torch.channels_last))
        written = functional.avg_pool2d(wanted.text, 2)[:, 0]
        size, table, sideways, across, down, across_counts, down_counts = wanted.areas.unbind(1)
        profiles = (rows, wanted.rows), (columns, wanted.columns)
        yield {
            "text": 4 * functional.binary_cross_entropy_with_logits(text, wanted.text),
            "size": ((areas[:, 0] - size).square() * written).sum() / (written.sum() + 1),
            "table": 3 * missed(areas[:, 1], table, written + 0.15),
            "sideways": 0.2 * missed(areas[:, 2], sideways, written),
            "across": 4 * missed(areas[:, 3], across, across_counts * (1 + across)),
            "down": 4 * missed(areas[:, 4], down, down_counts * (1 + down)),
            "rows": 5 * missed(rows[:, 0], wanted.rows[:, 0], wanted.rows[:, 3]),
            "columns": 5 * missed(columns[:, 0], wanted.columns[:, 0], wanted.columns[:, 3]),
            "edges": sum(missed(got[:, 1], marks[:, 1], marks[:, 3]) for got, marks in profiles) / 2,
            "header": missed(rows[:, 2], wanted.rows[:, 2], wanted.rows[:, 3]),
        }


def main() -> None:
    parser = arguments(__doc__, "segmenter")
    parser.add_argument("scenes", type=Path, help="the folder that draw_scenes.py wrote")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.manual_seed(options.seed)
    network, sample = Segmenter(), torch.zeros(1, 2, 64, 96)
    fit(
        network,
        losses(network, batches(options.scenes, random.Random(options.seed))),
        options,
        lambda trained: save_onnx(trained, sample, OUTPUTS, options.output),
    )


if __name__ == "__main__":
    main()

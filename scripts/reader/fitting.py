"""The training loop and the export that both of the reader's networks share."""

import argparse
import copy
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import onnx
import torch
from torch import nn

WEIGHTS = Path(__file__).parents[2] / "gridsight/read/image/weights"
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def arguments(description: str, name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--minutes", type=float, default=60, help="of CPU time, over all threads")
    parser.add_argument(
        "--decay", type=float, default=0.5, help="the share of the time spent lowering the rate"
    )
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--checkpoint", type=Path, default=Path(f"{name}.pt"), help="continued if it exists")
    parser.add_argument("--output", type=Path, default=WEIGHTS / f"{name}.onnx")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    return parser


def convolution(inputs: int, outputs: int, kernel=(3, 3), stride=(1, 1), dilation=(1, 1)) -> nn.Module:
    padding = tuple((size - 1) * spread // 2 for size, spread in zip(kernel, dilation, strict=True))
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + super().forward(x)


def fit(
    network: nn.Module,
    losses: Iterator[dict[str, torch.Tensor]],
    options: argparse.Namespace,
    export: Callable[[nn.Module], None],
) -> None:
    """Train until the time is up. `losses` runs the network on one new batch at each step."""
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    # Batches come in dozens of shapes, and the default caches would rebuild their kernels at every step.
    os.environ.update(ONEDNN_PRIMITIVE_CACHE_CAPACITY="30000", LRU_CACHE_CAPACITY="30000")
    network.to(DEVICE, memory_format=torch.channels_last)
    if options.checkpoint.exists():
        network.load_state_dict(torch.load(options.checkpoint, DEVICE))
    # Muon takes matrices only, so it is given a flat view of each inner kernel.
    kernels = [m.weight for m in network.modules() if isinstance(m, nn.Conv2d) and m.bias is None][1:]
    matrices = [nn.Parameter(_flat(kernel.data)) for kernel in kernels]
    others = [weight for weight in network.parameters() if not any(weight is kernel for kernel in kernels)]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]
    start = saved = time.process_time()
    recent = []
    for step, parts in enumerate(losses, 1):
        left = 1 - (time.process_time() - start) / (options.minutes * 60)
        if left < options.decay * 0.6:
            # Batches are small, so training ends with the very statistics that reading will use.
            for module in network.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.eval()
        network.zero_grad()
        sum(parts.values()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = None if kernel.grad is None else _flat(kernel.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = options.rate * max(
                min(step / 50, 1, left / options.decay), 0.01
            )
            optimiser.step()
        recent.append({name: part.item() for name, part in parts.items()})
        if left <= 0 or time.process_time() - saved > 150:
            names = dict.fromkeys(name for parts in recent for name in parts)
            means = {name: torch.tensor([r[name] for r in recent if name in r]).mean() for name in names}
            print(
                f"step {step}", *(f"{name} {mean:.4f}" for name, mean in means.items()), sep="  ", flush=True
            )
            torch.save(network.state_dict(), options.checkpoint)
            export(copy.deepcopy(network).cpu().eval())
            recent, saved = [], time.process_time()
        if left <= 0:
            return


def _flat(kernel: torch.Tensor) -> torch.Tensor:
    return kernel.permute(0, 2, 3, 1).reshape(len(kernel), -1)


def half_precision() -> torch.autocast:
    quick = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=quick)


def save_onnx(
    network: nn.Module, sample: torch.Tensor, outputs: list[str], path: Path, **metadata: str
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    sizes = {"pixels": {2: "height", 3: "width"}}
    torch.onnx.export(
        network,
        (sample,),
        draft,
        input_names=["pixels"],
        output_names=outputs,
        dynamic_axes=sizes,
        dynamo=False,
    )
    model = onnx.load(draft)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, draft, format="protobuf")
    draft.replace(path)

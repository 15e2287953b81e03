"""The neural oracle in PyTorch, with the weights and the runs of crates/neural/examples/step.rs.

Usage: torch_worker.py FOLDER RUNS STEPS. It prints the largest difference between the gradients,
as a share of each tensor's largest entry, and then the seconds of each step.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import torch  # type: ignore[import-not-found, unused-ignore]
from safetensors.torch import load_file  # type: ignore[import-not-found, unused-ignore]

NAMES, WORDS = 100, 14
Tensors = dict[str, Any]


def lstm(weights: Tensors, name: str, input_weight: Any, own: Tensors) -> Any:
    module = torch.nn.LSTM(len(input_weight), len(weights[f"{name}.recurrent"]))
    module.weight_ih_l0.data = input_weight.T.contiguous()
    module.weight_hh_l0.data = weights[f"{name}.recurrent"].T.contiguous()
    module.bias_ih_l0.data = weights[f"{name}.bias"][0].clone()
    module.bias_hh_l0.data.zero_()
    own[f"{name}.weight"], own[f"{name}.recurrent"] = module.weight_ih_l0, module.weight_hh_l0
    own[f"{name}.bias"] = module.bias_ih_l0
    return module


def with_names(tensors: Tensors) -> Any:
    return torch.cat([tensors[name] for name in ("trace.weight", "callers", "callees")])


def main() -> None:
    # Gradients that fade over a long trace would otherwise slow PyTorch down.
    torch.set_flush_denormal(True)
    folder, runs, steps = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    words = np.fromfile(folder / "words", "<u8").reshape(runs, -1, WORDS).transpose(2, 1, 0)
    bits = torch.tensor((words[..., None] >> np.arange(64, dtype=np.uint64) & 1).astype("f4"))
    arguments, results = bits[2:10].flatten(1, 2), bits[10:].flatten(1, 2)
    positions = torch.tensor((words[:2] % NAMES + 1).astype("i8"))
    names = torch.nn.functional.one_hot(positions, NAMES + 1).float()
    fails = (torch.arange(runs) % 2 == 0).float()

    weights, own = load_file(folder / "weights.safetensors"), Tensors()
    values = lstm(weights, "value", weights["value.weight"], own)
    trace = lstm(weights, "trace", with_names(weights), own)
    layers = []
    for name in sorted({name.split(".")[0] for name in weights if name.startswith("layer")}):
        layer = torch.nn.Linear(*weights[f"{name}.weight"].shape)
        layer.weight.data = weights[f"{name}.weight"].T.contiguous()
        layer.bias.data = weights[f"{name}.bias"][0].clone()
        own[f"{name}.weight"], own[f"{name}.bias"] = layer.weight, layer.bias
        layers += [layer, torch.nn.ReLU()]
    classifier = torch.nn.Sequential(*layers[:-1])

    def differentiate() -> None:
        encoded = [values(part)[1][0].view(*names.shape[1:3], -1) for part in (arguments, results)]
        outputs = trace(torch.cat([*encoded, *names], 2))[0]
        logits = classifier(torch.cat([outputs[-1], outputs.max(0).values], 1))[:, 0]
        torch.nn.functional.binary_cross_entropy_with_logits(logits, fails).backward()

    differentiate()
    ours = load_file(folder / "gradient.safetensors")
    ours["trace.weight"] = with_names(ours)
    pairs = ((ours[name].T.flatten(), weight.grad.flatten()) for name, weight in own.items())
    print(max(float((a - b).abs().max() / b.abs().max()) for a, b in pairs))

    adam = torch.optim.Adam(own.values(), 1e-4, fused=True)
    for _ in range(steps):
        began = time.perf_counter()
        adam.zero_grad()
        differentiate()
        adam.step()
        print(time.perf_counter() - began)


if __name__ == "__main__":
    main()

"""Small PyTorch models that record their activations, each with bugs that a port could have.

Run as a script, it holds many seeds of them against `diff --drift` and counts false alarms and misses:

    python tests/reference/ported_models.py build/bin/stridescope-cli [SEEDS]
"""

import collections
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional


class Run:
    """One forward pass. The weights depend on the seed alone, so passes in two dtypes compute the same model."""

    def __init__(self, dtype, seed, bug=None):
        self.dtype = dtype
        self.bug = bug
        self.activations = {}
        self.generator = torch.Generator().manual_seed(seed)

    def random(self, *shape, scale=1.0, mean=0.0):
        return (torch.randn(shape, generator=self.generator) * scale + mean).to(self.dtype)

    def linear(self, x, outputs, gain=1.0):
        weight = self.random(outputs, x.shape[-1], scale=gain / math.sqrt(x.shape[-1]))
        return functional.linear(x, weight, self.random(outputs, scale=0.1 * gain))

    def keep(self, name, x):
        self.activations[name] = x
        return x

    def has(self, bug, is_here):
        return is_here and self.bug == bug


def encoder(run):
    """Padded sequences, masked with the least number of the dtype, and a label for each token."""
    h = run.keep("embedding", run.random(2, 24, 64))
    for layer in range(4):
        at, here = f"layers.{layer}.", layer == 2
        fused = run.keep(at + "qkv", run.linear(h, 192))
        q, k, v = fused.view(2, 24, 3, 4, 16).permute(2, 0, 3, 1, 4)
        scores = q @ k.mT / (8 if run.has("scale", here) else 4)
        scores[1, ..., 21 if run.has("padding", here) else 20 :] = max(
            torch.finfo(run.dtype).min, torch.finfo(torch.float32).min
        )
        weights = run.keep(at + "weights", run.keep(at + "scores", scores).softmax(-2 if run.has("axis", here) else -1))
        mixed = weights @ v
        mixed = run.keep(at + "mixed", (mixed if run.has("merge", here) else mixed.transpose(1, 2)).reshape(2, 24, 64))
        h = run.keep(at + "norm", functional.layer_norm(h + run.linear(mixed, 64), (64,)))
        activation = functional.relu if run.has("relu", here) else functional.gelu
        x = run.keep(at + "hidden", activation(run.linear(h, 128)))
        h = run.keep(at + "output", functional.layer_norm(h + run.linear(x, 64), (64,)))
    run.keep("labels", run.keep("logits", run.linear(h, 50)).argmax(-1))


def cnn(run):
    x = run.keep("image", run.random(4, 3, 16, 16))
    for block, channels in enumerate((8, 8, 16, 16, 32, 32)):
        at, here = f"blocks.{block}.", block == 3
        kernel = run.random(channels, x.shape[1], 3, 3, scale=1 / math.sqrt(9 * x.shape[1]))
        padded = functional.pad(x, (1, 1, 1, 1), "replicate" if run.has("edges", here) else "constant")
        x = run.keep(at + "conv", functional.conv2d(padded, kernel.flip(2, 3) if run.has("flip", here) else kernel))
        epsilon = 1e-3 if run.has("epsilon", here) else 1e-5
        x = run.keep(at + "norm", functional.batch_norm(x, None, None, training=True, eps=epsilon))
        x = run.keep(at + "relu", functional.leaky_relu(x, 0.2 if run.has("leaky", here) else 0))
        if block % 2:
            x = run.keep(at + "pool", (functional.avg_pool2d if run.has("pool", here) else functional.max_pool2d)(x, 2))
    run.keep("loss", run.keep("logits", run.linear(x.flatten(1), 10)).logsumexp(-1).mean())


def lstm(run):
    x = run.keep("input", run.random(30, 4, 32))
    for layer in range(3):
        at, here = f"layers.{layer}.", layer == 1
        recurrent = run.random(32, 128, scale=0.3)
        h = c = torch.zeros(4, 32, dtype=run.dtype)
        outputs = []
        for step in run.keep(at + "gates", run.linear(x, 128, gain=3)):
            i, f, g, o = (step + h @ (recurrent * (not run.has("stateless", here)))).chunk(4, -1)
            i, f = (f, i) if run.has("gates", here) else (i, f)
            c = (f + run.has("forget bias", here)).sigmoid() * c + i.sigmoid() * g.tanh()
            h = o.sigmoid() * c.tanh()
            outputs.append(h)
        x = run.keep(at + "output", torch.stack(outputs))
        run.keep(at + "cell", c)


def residual(run):
    """Only the stream is recorded, and each of its 48 blocks changes it by a few tenths."""
    h = run.keep("input", run.random(16, 64))
    for block in range(48):
        here = block == 30
        update = run.linear(functional.silu(run.linear(functional.layer_norm(h, (64,)), 128)), 64)
        h = h + update * (2 if run.has("twice", here) else 0 if run.has("skipped", here) else 1)
        if run.has("row", here):
            h[5] = 0
        if run.has("overflow", here):
            h[3, 7] = math.inf
        run.keep(f"blocks.{block}", h)


def mixture(run):
    """Each token goes to two of four experts. In half precision a near tie sends some tokens to another one."""
    h = run.keep("input", run.random(40, 32))
    for layer in range(4):
        at, here = f"layers.{layer}.", layer == 2
        x = functional.rms_norm(h, (32,))
        weights, chosen = run.keep(at + "router", run.linear(x, 4)).softmax(-1).topk(2)
        run.keep(at + "chosen", chosen)
        experts = torch.stack([run.linear(functional.silu(run.linear(x, 64)), 32) for _ in range(4)], 1)
        outputs = experts[torch.arange(40)[:, None], (chosen + run.has("next expert", here)) % 4]
        h = run.keep(at + "output", h + run.keep(at + "mixed", (outputs * weights[..., None]).sum(1)))


# For each model, its bugs and the first activation that each of them changes.
BUGS = {
    encoder: {"scale": "scores", "padding": "scores", "axis": "weights", "merge": "mixed", "relu": "hidden"},
    cnn: {"edges": "conv", "flip": "conv", "epsilon": "norm", "leaky": "relu", "pool": "pool"},
    lstm: {"gates": "output", "forget bias": "output", "stateless": "output"},
    residual: {"twice": "", "skipped": "", "row": "", "overflow": ""},
    mixture: {"next expert": "mixed"},
}
PLACES = {encoder: "layers.2.", cnn: "blocks.3.", lstm: "layers.1.", residual: "blocks.30", mixture: "layers.2."}


def activations_of(model, dtype, seed, bug=None):
    """Returns them as people dump them, with the floats cast to float32."""
    run = Run(dtype, seed, bug)
    model(run)
    return {name: (x.float() if x.is_floating_point() else x).numpy() for name, x in run.activations.items()}


def cases_of(model, dtype):
    """Yields no bug and each bug, with the activation to name. A wrong epsilon is below half precision."""
    yield None, None
    for bug, place in BUGS[model].items():
        if bug != "epsilon" or dtype == torch.float32:
            yield bug, PLACES[model] + place


def drift_between(cli, folder, reference, port, *flags):
    """Returns the JSON of `diff --drift`, with the port's tensors shuffled under names that tell nothing."""
    arrays = list(port.values())
    np.savez(folder / "a.npz", **reference)
    np.savez(folder / "b.npz", *(arrays[k] for k in np.random.default_rng(0).permutation(len(arrays))))
    command = [cli, "diff", folder / "a.npz", folder / "b.npz", "--drift", "--json", *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    report = json.loads(done.stdout)
    assert done.returncode == (report["drift"]["first"] is not None), done.stderr
    return report


def count_outcomes(cli, folder, model, dtype, seeds):
    outcomes = collections.Counter()
    nearest = 0
    for seed in range(seeds):
        reference = activations_of(model, torch.float64, seed)
        for bug, place in cases_of(model, dtype):
            report = drift_between(cli, folder, reference, activations_of(model, dtype, seed, bug))
            first = report["drift"]["first"]
            outcomes["right" if first == place else f"{bug or 'no bug'}: named {first}"] += 1
            if not bug:
                points = (pair["drift"] for pair in report["pairs"] if pair["dtypes"][0] == "float32")
                nearest = max(nearest, *(float(point["error"]) / point["limit"] for point in points))
    print(model.__name__, dtype, dict(outcomes), f"a correct port reached {nearest:.0%} of the limit", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        for each_model in BUGS:
            for each_dtype in (torch.bfloat16, torch.float16, torch.float32):
                count_outcomes(sys.argv[1], Path(scratch), each_model, each_dtype, int((sys.argv[2:] or [20])[0]))

"""The same children in PyTorch: `python torch_peer.py WORK.npz MODE...` prints a line of JSON each.

It runs in its own process and imports nothing of bjax. A mode is "loop" (one child at a time,
channels last), "vmap" (padded children under torch.func.vmap) or "grouped" (padded children side
by side as grouped convolutions, channels last), with "-bf16" added for autocast.
"""

import json
import sys
import time

import numpy as np
import torch
from torch.nn import functional

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LAYERS = 4
TOGETHER = 16


def features(w, x, layout=torch.channels_last):
    for i in range(LAYERS):
        kernel = w[f"kernel{i}"].contiguous(memory_format=layout)
        groups = x.shape[1] // kernel.shape[1]
        x = functional.conv2d(x, kernel, padding=kernel.shape[-1] // 2, groups=groups)
        x = functional.max_pool2d(x, 2) if i < LAYERS - 1 else x
        x = functional.group_norm(x, len(kernel) // 16, w[f"scale{i}"], w[f"offset{i}"]).relu()
    return x.mean((2, 3))


def loop(w, x):
    return (features(w, x) @ w["dense"][0, 0] + w["bias"])[None]


def vmap(w, x):
    x = x.flatten().view(x.shape)  # group norm under vmap refuses channels last
    each = torch.func.vmap(features, (0, None, None))(w, x, torch.contiguous_format)
    return each @ w["dense"][:, 0, 0] + w["bias"][:, None]


def grouped(w, x):
    joined = features({name: value.flatten(0, 1) for name, value in w.items()}, x)
    each = joined.unflatten(1, (len(w["bias"]), -1)).transpose(0, 1)
    return each @ w["dense"][:, 0, 0] + w["bias"][:, None]


FORMS = {"loop": loop, "vmap": vmap, "grouped": grouped}


class Peer:
    def __init__(self, work, forward, bfloat16):
        self.work, self.forward = work, forward
        self.autocast = torch.autocast(DEVICE, torch.bfloat16, enabled=bfloat16)
        self.images = torch.from_numpy(work["images"]).to(DEVICE)  # (n, H, W, C)
        self.labels = torch.from_numpy(work["labels"]).to(DEVICE)
        self.rows = torch.from_numpy(work["rows"]).to(DEVICE)  # (steps, batch)
        self.smoothing = float(work["label_smoothing"])

    def weights(self, kind, child):
        prefix, weights = f"{kind}{child}.", {}
        for key in (key for key in self.work if key.startswith(prefix)):
            value = torch.tensor(self.work[key], device=DEVICE)
            if "kernel" in key:
                value = value.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
            weights[key.removeprefix(prefix)] = value
        return weights

    def losses(self, w, x, y):
        with self.autocast:
            logits = self.forward(w, x.permute(0, 3, 1, 2))
        return functional.cross_entropy(
            logits.float().mT,
            y.expand(len(logits), -1),
            label_smoothing=self.smoothing,
            reduction="none",
        ).mean(1)

    def train(self, weights, losses):
        """Seconds of the first step, and of the others. `losses(x, y)` gives one for each child."""
        decayed = [name for name in weights if name.startswith(("kernel", "dense"))]
        groups = [
            {"params": [weights[n] for n in decayed], "weight_decay": float(self.work["decay"])},
            {"params": [weights[n] for n in weights if n not in decayed], "weight_decay": 0.0},
        ]
        for value in weights.values():
            value.requires_grad_()
        optimiser = torch.optim.AdamW(groups, eps=float(self.work["epsilon"]), fused=True)
        times = [now()]
        for rows, rate in zip(self.rows, self.work["rates"].tolist(), strict=True):
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.zero_grad()
            losses(self.images[rows], self.labels[rows]).sum().backward()
            optimiser.step()
            if len(times) == 1:
                times.append(now())
        with torch.no_grad():
            seconds = np.diff([*times, now()])
            final = losses(self.images[self.rows[0]], self.labels[self.rows[0]])
        return seconds, final.tolist()

    def alone(self, children):
        weights = self.weights("plain", children[0])
        return self.train(weights, lambda x, y: self.losses(weights, x, y))

    def together(self, children):
        each = [self.weights("padded", child) for child in children]
        weights = {name: torch.stack([w[name] for w in each]) for name in each[0]}
        weights = {name: value.contiguous() for name, value in weights.items()}
        masks = {name: value != 0 for name, value in weights.items() if "kernel" in name}

        def masked_losses(x, y):
            return self.losses(
                weights | {name: weights[name] * masks[name] for name in masks}, x, y
            )

        return self.train(weights, masked_losses)


def now():
    if DEVICE == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def main(path, *modes):
    torch.backends.cuda.matmul.allow_tf32 = True  # as JAX does, and as cuDNN does unasked
    work = dict(np.load(path))
    children = range(int(work["children"]))
    for mode in modes:
        form, _, precision = mode.partition("-")
        peer = Peer(work, FORMS[form], precision == "bf16")
        width, train = (1, peer.alone) if form == "loop" else (TOGETHER, peer.together)
        runs = [train(children[first : first + width]) for first in children[::width]]
        first_steps, other_steps = np.sum([seconds for seconds, _ in runs], axis=0)
        result = {"mode": mode, "torch": torch.__version__, "device": DEVICE}
        result |= {"first_steps_s": first_steps, "other_steps_s": other_steps}
        print(json.dumps(result | {"losses": [loss for _, each in runs for loss in each]}))


if __name__ == "__main__":
    main(*sys.argv[1:])

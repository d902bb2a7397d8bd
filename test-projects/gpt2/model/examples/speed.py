"""Writes a random GPT-2 to a file, runs it in bfloat16, and prints what `round` in speed.rs gives.

On a GPU, the prompt and each later token are one replay of a CUDA graph. Each token is read back, as ours are.
"""

import statistics
import sys
import time

import torch
import torch.nn.functional as F
from safetensors.torch import save_file

PATH, (PROMPT_TOKENS, NEW_TOKENS, ROUNDS) = sys.argv[1], map(int, sys.argv[2:])
LAYERS, WIDTH, HEADS, VOCABULARY = 6, 768, 12, 50257
POSITIONS = PROMPT_TOKENS + NEW_TOKENS
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
torch.set_grad_enabled(False)
torch.manual_seed(0)

shapes = {"wte.weight": (VOCABULARY, WIDTH), "wpe.weight": (1024, WIDTH)}
LINEAR = {"attn.c_attn": (1, 3), "attn.c_proj": (1, 1), "mlp.c_fc": (1, 4), "mlp.c_proj": (4, 1)}
for name in ["ln_f"] + [f"h.{layer}.ln_{number}" for layer in range(LAYERS) for number in (1, 2)]:
    shapes[f"{name}.weight"] = shapes[f"{name}.bias"] = (WIDTH,)
for layer in range(LAYERS):
    for name, (inputs, outputs) in LINEAR.items():
        shapes[f"h.{layer}.{name}.weight"] = (inputs * WIDTH, outputs * WIDTH)
        shapes[f"h.{layer}.{name}.bias"] = (outputs * WIDTH,)
is_gain = lambda name: "ln_" in name and name.endswith("weight")
weights = {name: 0.02 * torch.randn(shape) + is_gain(name) for name, shape in shapes.items()}
save_file(weights, PATH)
weights = {name: values.to(DEVICE, torch.bfloat16) for name, values in weights.items()}

tokens = torch.arange(POSITIONS + 1, device=DEVICE)
everywhere, position = torch.arange(POSITIONS, device=DEVICE), torch.tensor([PROMPT_TOKENS], device=DEVICE)
caches = torch.zeros(LAYERS, 2, HEADS, POSITIONS, WIDTH // HEADS, device=DEVICE, dtype=torch.bfloat16)


def normalize(x, name):
    return F.layer_norm(x, (WIDTH,), weights[f"{name}.weight"], weights[f"{name}.bias"])


def linear(x, name):
    return torch.addmm(weights[f"{name}.bias"], x, weights[f"{name}.weight"])


def read(positions):
    """Appends the token after these. Gives it, and its logit."""
    x = weights["wte.weight"][tokens[positions]] + weights["wpe.weight"][positions]
    is_prompt = len(positions) > 1
    mask = None if is_prompt else (everywhere <= positions)[None]
    for layer, cache in enumerate(caches):
        parts = linear(normalize(x, f"h.{layer}.ln_1"), f"h.{layer}.attn.c_attn")
        parts = parts.view(len(positions), 3, HEADS, -1).permute(1, 2, 0, 3)
        cache.index_copy_(2, positions, parts[1:])
        keys, values = parts[1:] if is_prompt else cache
        mixed = F.scaled_dot_product_attention(parts[:1], keys[None], values[None], mask, is_causal=is_prompt)
        x = x + linear(mixed[0].transpose(0, 1).reshape(-1, WIDTH), f"h.{layer}.attn.c_proj")
        hidden = F.gelu(linear(normalize(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc"), approximate="tanh")
        x = x + linear(hidden, f"h.{layer}.mlp.c_proj")
    peak, token = F.linear(normalize(x[-1:], "ln_f"), weights["wte.weight"]).max(1)
    position.copy_(positions[-1:] + 1)
    tokens.index_copy_(0, position, token)
    return token, peak


def recorded(positions):
    if DEVICE == "cpu":
        return lambda: read(positions)
    read(positions)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = read(positions)
    return lambda: graph.replay() or results


def one_round(prefill=recorded(everywhere[:PROMPT_TOKENS]), decode=recorded(position)):
    start = time.perf_counter()
    token, peak = prefill()
    token.item()
    first, peak, start = time.perf_counter() - start, peak.item(), time.perf_counter()
    for _ in range(NEW_TOKENS):
        decode()[0].item()
    return first, (time.perf_counter() - start) / NEW_TOKENS, peak


one_round()
print(*map(statistics.median, zip(*(one_round() for _ in range(ROUNDS)))))

"""Prints the seconds of each job: `[m, n, k]` is a product in cuBLAS, and `[heads, length]` attention in Triton.

Without a GPU it runs on the CPU, through Triton's interpreter. That only shows that it works.
"""

import json
import math
import os
import statistics
import sys
import time

import torch

HAS_GPU = torch.cuda.is_available()
if not HAS_GPU:
    os.environ["TRITON_INTERPRET"] = "1"

import triton
import triton.language as tl

ROUNDS, BATCH_SECONDS, HEAD_WIDTH = 7, 0.015, 128
# The interpreter computes with NumPy, which has no bfloat16.
DEVICE, TYPE = ("cuda", torch.bfloat16) if HAS_GPU else ("cpu", torch.float32)


def seconds(job):
    def batch(count):
        start = time.perf_counter()
        for _ in range(count):
            job()
        if HAS_GPU:
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / count

    batch(1)
    count = math.ceil(BATCH_SECONDS / batch(3))
    return statistics.median(batch(count) for _ in range(ROUNDS))


def random(*sizes):
    return (2 * torch.rand(*sizes, device=DEVICE) - 1).to(TYPE)


def product(m, n, k):
    """Its result is `f32`, as ours is. It leaves out our maximum with zero."""
    a, b = random(m, k), random(k, n)
    options = {"out_dtype": torch.float32} if HAS_GPU else {}
    return seconds(lambda: torch.mm(a, b, **options))


@triton.jit
def attend(q, k, v, out, scale, length, WIDTH: tl.constexpr):
    """The algorithm and the tiles of our kernel `attention`, for a length that is a multiple of 128."""
    top, head = 128 * tl.program_id(0), tl.program_id(1) * length * WIDTH
    rows, columns = top + tl.arange(0, 128), tl.arange(0, WIDTH)
    own = head + rows[:, None] * WIDTH + columns[None, :]
    queries = tl.load(q + own)
    peak, total = tl.full([128], -3e38, tl.float32), tl.zeros([128], tl.float32)
    sums = tl.zeros([128, WIDTH], tl.float32)
    for first in range(0, top + 128, 64):
        keys = first + tl.arange(0, 64)
        others = head + keys[:, None] * WIDTH + columns[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + others)))
        scores = tl.where(keys[None, :] <= rows[:, None], scores * scale, -3e38)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights, fade = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        total = total * fade + tl.sum(weights, 1)
        sums = tl.dot(weights.to(queries.dtype), tl.load(v + others), sums * fade[:, None])
        peak = new_peak
    tl.store(out + own, (sums / total[:, None]).to(queries.dtype))


def attention(heads, length):
    """The time of the fastest number of warps and of stages."""
    assert length % 128 == 0, "the length must be a multiple of 128"
    q, k, v, out = (random(heads, length, HEAD_WIDTH) for _ in range(4))
    expected = torch.nn.functional.scaled_dot_product_attention(q[None], k[None], v[None], is_causal=True)[0]

    def with_options(**options):
        launch = attend[length // 128, heads]
        taken = seconds(lambda: launch(q, k, v, out, HEAD_WIDTH**-0.5, length, HEAD_WIDTH, **options))
        torch.testing.assert_close(out, expected, atol=0.01, rtol=0)
        return taken

    return min(with_options(num_warps=warps, num_stages=stages) for warps in (4, 8) for stages in (2, 3, 4))


for sizes in map(json.loads, sys.argv[1:]):
    print((product if len(sizes) == 3 else attention)(*sizes))

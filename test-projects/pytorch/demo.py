"""Calls Rust kernels on PyTorch's tensors with no copy, and checks them against PyTorch's own.

    cargo dcompute build && cargo build --release
    python demo.py target/release/libextension.so [cuda|cpu]

It needs PyTorch 2.9 or later, for version 1 of DLPack.
"""

import sys
from ctypes import CDLL, PYFUNCTYPE, byref, c_char_p, c_int, c_size_t, c_ssize_t, c_void_p, py_object, pythonapi

import torch

FRESH, USED = b"dltensor_versioned", b"used_dltensor_versioned"
capsule_pointer = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))
rename_capsule = PYFUNCTYPE(c_int, py_object, c_char_p)(("PyCapsule_SetName", pythonapi))
new_capsule = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", pythonapi))


def lend(tensor):
    """A DLPack tensor for the library to take over. We share PyTorch's stream, so it need not synchronise."""
    capsule = tensor.detach().__dlpack__(max_version=(1, 0), stream=-1 if tensor.is_cuda else None)
    pointer = capsule_pointer(capsule, FRESH)
    rename_capsule(capsule, USED)
    return c_void_p(pointer)


class Layers:
    def __init__(self, path, device):
        self.library, self.device, self.context = CDLL(path), device, c_void_p()
        self.call("open_context", c_ssize_t(device.index if device.type == "cuda" else -1), byref(self.context))

    def call(self, name, *arguments):
        function = self.library[name]
        function.restype = c_char_p
        if message := function(*arguments):
            raise RuntimeError(message.decode())

    def launch(self, name, *arguments):
        stream = torch.cuda.current_stream(self.device).cuda_stream if self.device.type == "cuda" else None
        self.call(name, self.context, c_void_p(stream), *arguments)

    def swiglu(self, gate, up):
        out = torch.empty_like(gate)
        self.launch("swiglu", lend(gate), lend(up), lend(out))
        return out

    def embed(self, table, tokens):
        result = c_void_p()
        self.launch("embed", c_size_t(table.shape[1]), lend(table), lend(tokens), byref(result))
        return torch.from_dlpack(new_capsule(result, FRESH, None))


def expect_error(words, action):
    try:
        action()
    except RuntimeError as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no error said: {words}")


def check(layers, device):
    table, weights = torch.randn(1000, 1024, device=device), torch.randn(1024, 1024, device=device) / 32
    tokens = torch.randint(1000, (2048,), device=device)
    rows = layers.embed(table, tokens)
    assert torch.equal(rows, table[tokens])
    # On CUDA nothing waits between PyTorch's product, our kernel and PyTorch's comparison.
    gate = rows @ weights
    torch.testing.assert_close(layers.swiglu(gate, rows), torch.nn.functional.silu(gate) * rows)

    expect_error("the token 1000 is not in the table", lambda: layers.embed(table, tokens * 0 + 1000))
    expect_error("make it contiguous", lambda: layers.swiglu(gate.T, rows.T))
    expect_error("and not `f32`", lambda: layers.swiglu(gate.double(), rows))


def main(path, kind="cuda"):
    device = torch.device("cuda", torch.cuda.current_device()) if kind == "cuda" else torch.device("cpu")
    layers = Layers(path, device)
    check(layers, device)
    if kind == "cuda":
        with torch.cuda.stream(torch.cuda.Stream()):
            check(layers, device)
    print(f"PyTorch {torch.__version__} agrees on {device}")


if __name__ == "__main__":
    main(*sys.argv[1:])

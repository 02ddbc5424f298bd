"""Chains of elementwise ops, and a device with round prices to plan them for."""

import json
from pathlib import Path

TENSOR = "tensor<1x8xf32>"


def chain(ops, names=None, function="main"):
    """MLIR for a function that applies each of `ops`, such as "tanh", in turn."""
    lines = [f"func.func @{function}(%v0: {TENSOR}) -> {TENSOR} {{"]
    for i, op in enumerate(ops):
        name = "".join(f"\\{byte:02X}" for byte in (names[i] if names else f"t{i}".encode()))
        lines.append(f'  %v{i + 1} = "tfl.{op}"(%v{i}) : ({TENSOR}) -> {TENSOR} loc("{name}")')
    return "\n".join([*lines, f"  return %v{len(ops)} : {TENSOR}", "}", ""])


def npu_flags(folder):
    """An op takes 100 us on the CPU. The NPU takes only TANH, in 10 us, and 30 us to launch."""

    def latency(per_op):
        return {"model": "roofline", "per_op": per_op, "giga_ops_per_s": 1e15, "gigabytes_per_s": 1e15}

    devices = {
        "CPU": {"latency": latency(100)},
        "NPU": {"latency": latency(10), "launch": 30, "allow": [{"ops": "TANH"}]},
    }
    path = Path(folder, "npu.json")
    path.write_text(json.dumps({"version": 1, "devices": devices}))
    return f"--hardware-config={path}", "--device-specs=NPU", "--no-rewrites"

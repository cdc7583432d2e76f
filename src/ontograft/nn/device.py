"""Where tensors live, and in which precision they are multiplied."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@cache
def working_dtype() -> torch.dtype:
    """bfloat16 where the hardware multiplies it. Emulated, it is slower than float32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision() -> torch.autocast:
    """Matrix products run in the working precision. Weights, and the losses outside, stay in float32."""
    return torch.autocast(device().type, torch.bfloat16, enabled=working_dtype() == torch.bfloat16)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Fix torch's random numbers, and give the caller's back afterwards."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def tensor(values: NDArray[Any]) -> Tensor:
    return torch.tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None, device=device())


def array(values: Tensor) -> NDArray[Any]:
    return (values.float() if values.is_floating_point() else values).numpy(force=True)

"""Where networks run, and in what precision."""

import ctypes
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch

from multibio.errors import UserError

CHOICES = {"accelerator": ("auto", "cpu", "cuda"), "precision": ("auto", "bf16", "fp32")}
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
KEPT_BYTES = 1 << 30
MAX_CPU_PROCESSES = 16


@dataclass(frozen=True)
class Device:
    accelerator: str
    precision: str
    count: int = 1  # of the devices that train; everything else runs on one

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.accelerator, torch.bfloat16, enabled=self.precision == "bf16")


def choose(trainer: Mapping[str, Any]) -> Device:
    """Resolve `auto`: a GPU where there is one, and bf16 where the processor has it natively."""
    for name, choices in CHOICES.items():
        if trainer[name] not in choices:
            raise UserError(f"trainer.{name} is {trainer[name]!r}. Use one of: {', '.join(choices)}.")
    accelerator, precision = trainer["accelerator"], trainer["precision"]
    if accelerator == "auto":
        accelerator = "cuda" if torch.cuda.is_available() else "cpu"
    elif accelerator == "cuda" and not torch.cuda.is_available():
        raise UserError("trainer.accelerator is 'cuda', but PyTorch finds no GPU. Use auto or cpu.")
    if precision == "auto":
        precision = "bf16" if _has_native_bf16(accelerator) else "fp32"
    return Device(accelerator, precision, _count(trainer["devices"], accelerator))


def describe(trainer: Mapping[str, Any]) -> str:
    """What the settings come to on this machine, such as "cpu bf16". Results depend on it."""
    device = choose(trainer)
    return f"{device.accelerator} {device.precision}" + (
        f" on {device.count} devices" if device.count > 1 else ""
    )


def keep_freed_memory() -> None:
    """Stop glibc from handing each batch's buffers back to the kernel, which would zero them anew."""
    if platform.libc_ver()[0] == "glibc":
        for option in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, KEPT_BYTES)


def _count(devices: Any, accelerator: str) -> int:
    most = torch.cuda.device_count() if accelerator == "cuda" else MAX_CPU_PROCESSES
    if devices == "all":
        return most if accelerator == "cuda" else 1
    if type(devices) is not int or not 1 <= devices <= most:
        raise UserError(f"trainer.devices is {devices!r}. With {accelerator} here, use 1 to {most}, or all.")
    return devices


def _has_native_bf16(accelerator: str) -> bool:
    if accelerator == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()

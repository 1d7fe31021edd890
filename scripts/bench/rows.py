"""A row of the benchmark, how it is timed, and how it is printed."""

import argparse
import math
import platform
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import joblib

T = TypeVar("T")
HEADER = ("work", "baseline", "baseline s", "ours s", "ratio", "target", "result", "same answer")


@dataclass(frozen=True)
class Row:
    work: str
    baseline: str
    baseline_seconds: float
    seconds: float
    agrees: bool
    evidence: str  # what was compared
    least_ratio: float | None = None
    most_seconds: float | None = None

    @property
    def cells(self) -> tuple[str, ...]:
        ratio = self.baseline_seconds / self.seconds
        target = result = ""
        if self.least_ratio:
            target, result = f"≥ {self.least_ratio:g}×", verdict(ratio >= self.least_ratio)
        elif self.most_seconds:
            target, result = f"< {self.most_seconds:g} s", verdict(self.seconds < self.most_seconds)
        times = map(rounded, (self.baseline_seconds, self.seconds))
        answer = f"{'yes' if self.agrees else 'NO'}: {self.evidence}"
        return self.work, self.baseline, *times, f"{rounded(ratio)}×", target, result, answer


def as_accurate(ours: float, baseline: float) -> tuple[bool, str]:
    """Ours may be better, or up to a point worse."""
    return round(baseline - ours, 9) <= 0.01, f"accuracy {ours:.1%}, baseline {baseline:.1%}"


def verdict(met: bool) -> str:
    return "met" if met else "short"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def timed(work: Callable[[], T], runs: int = 1) -> tuple[float, T]:
    """The shortest wall time, and the answer. A second run leaves out compiling and loading."""
    best = math.inf
    for _ in range(runs):
        started = time.perf_counter()
        answer = work()
        best = min(best, time.perf_counter() - started)
    return best, answer


def scaled(size: int, scale: float, least: int = 1) -> int:
    return max(least, round(size * scale))


def parser_with_scale(description: str | None) -> argparse.ArgumentParser:
    def positive(text: str) -> float:
        if not 0 < float(text) < math.inf:
            raise ValueError(text)
        return float(text)

    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--scale", type=positive, default=1.0, help="multiplies the amount of data")
    return parser


def print_header(columns: tuple[str, ...], scale: float) -> None:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    print(
        f"{model[1] if model else platform.machine()}, {joblib.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}. Wall time, at scale {scale:g}; targets are for scale 1.\n"
    )
    print_cells(columns)
    print_cells(["---"] * len(columns))


def print_cells(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_skipped(work: str, reason: str) -> None:
    print_cells([work, f"skipped: {reason}", *[""] * (len(HEADER) - 2)])

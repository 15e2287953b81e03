"""What the rows of the speed benchmark are measured with."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Setup:
    tool: Path
    python: Path  # for plain and recorded runs
    coverage: Path | None  # an interpreter that has the peer, or None to leave the peer out
    sflkit: Path | None
    sflkit_limit_s: float
    repeats: int

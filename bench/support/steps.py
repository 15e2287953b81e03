"""Build a file or folder in the work folder only when what it is made from has changed."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path


def step(product: Path, sources: object, build: Callable[[], object]) -> str:
    """Build `product` unless it was last built from the same `sources`; return their digest."""
    digest = hashlib.sha256(repr(sources).encode()).hexdigest()
    stamp = product.parent / ".stamps" / product.name
    if not (product.exists() and stamp.exists() and stamp.read_text() == digest):
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.unlink(missing_ok=True)
        if product.is_dir():
            shutil.rmtree(product)
        product.unlink(missing_ok=True)
        build()
        stamp.write_text(digest)
    return digest

"""`multibio cache`: show the cache's size, or clear it."""

import argparse
import os
from pathlib import Path
from typing import Any


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("cache", help="show the cache's size, or clear it")
    parser.add_argument("action", nargs="?", choices=["show", "clear"], default="show")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from multibio.cache.store import Store

    store = Store(Path(os.environ.get("MULTIBIO_CACHE", "outputs/cache")))
    sizes = store.sizes()
    for stage, size in sizes.items():
        print(f"{size / 1e6:10,.1f} MB  {stage}")
    if options.action == "clear":
        store.clear()
    verb = "cleared from" if options.action == "clear" else "in"
    print(f"{sum(sizes.values()) / 1e6:10,.1f} MB  {verb} {store.folder}")

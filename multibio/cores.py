"""How many threads a stage may use."""

import os

from joblib import cpu_count


def cores() -> int:
    """A parallel sweep gives each worker its share in OMP_NUM_THREADS."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdigit() and int(share) else cpu_count()

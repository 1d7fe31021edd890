"""One new process for each device, joined in a group for Lightning's DDP.

Lightning's own launchers run the script again, or copy the data into each process and listen on a port.
These processes meet through a file, talk on the loopback interface, and map one temporary copy of the data.
"""

import logging
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import joblib
import torch
from torch.multiprocessing.spawn import ProcessException, start_processes

from multibio.errors import UserError
from multibio.trainer.device import Device, keep_freed_memory

LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"

Result = TypeVar("Result")


def on_every_device(work: Callable[[int], Result], device: Device) -> Result:
    """Call a copy of `work` with each rank, and give rank 0's result."""
    logging.getLogger("torch.multiprocessing.spawn").setLevel(logging.ERROR)
    with TemporaryDirectory(prefix="multibio-") as name:
        folder = Path(name)  # private to this user, so its pickles are our own
        joblib.dump(work, folder / "work")
        threads = max(1, torch.get_num_threads() // device.count)
        # joblib's way to spawn does not import the script again, and works inside a sweep's worker.
        ranks = start_processes(
            _rank, (folder, device, threads), device.count, join=False, start_method="loky"
        )
        try:
            while not ranks.join():
                pass
        except ProcessException:
            for error in folder.glob("*.error"):
                raise UserError(error.read_text("utf-8")) from None
            raise
        finally:
            for process in ranks.processes:
                if process.is_alive():
                    os.kill(process.pid, signal.SIGKILL)
                process.join()
        return joblib.load(folder / "result")


def _rank(rank: int, folder: Path, device: Device, threads: int) -> None:
    # LOCAL_RANK tells Lightning that the processes exist, so it starts none.
    os.environ.update(LOCAL_RANK=str(rank), NODE_RANK="0", OMP_NUM_THREADS=str(threads))
    os.environ.update(GLOO_SOCKET_IFNAME=LOOPBACK, NCCL_SOCKET_IFNAME=LOOPBACK)
    torch.set_num_threads(threads)
    keep_freed_memory()
    if on_gpu := device.accelerator == "cuda":
        torch.cuda.set_device(rank)
    work = joblib.load(folder / "work", mmap_mode="r")
    torch.distributed.init_process_group(
        "nccl" if on_gpu else "gloo", (folder / "group").as_uri(), rank=rank, world_size=device.count
    )
    try:
        result = work(rank)
    except UserError as error:
        (message := folder / str(rank)).write_text(str(error), "utf-8")
        message.rename(message.with_suffix(".error"))
        raise
    if rank == 0:
        joblib.dump(result, folder / "result")
    torch.distributed.destroy_process_group()

"""Build the wheel, and run the demo from it in a folder outside the checkout.

The wheel gets an environment of its own, which borrows only the dependencies from this one.
"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PACKAGED = ("multibio", "conf", "pyproject.toml", "README.md", "LICENSE")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        source, python = scratch / "source", scratch / "env/bin/python"
        source.mkdir()
        for part in PACKAGED:  # a copy, so that no stale build folder finds its way in
            (shutil.copytree if (CHECKOUT / part).is_dir() else shutil.copy)(CHECKOUT / part, source / part)

        def call(*command: object) -> str:
            words = list(map(str, command))
            return subprocess.run(
                words, cwd=scratch, check=True, stdout=subprocess.PIPE, text=True
            ).stdout.strip()

        call(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, source)
        shutil.rmtree(source)
        call(sys.executable, "-m", "venv", "--without-pip", scratch / "env")
        call(
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "--quiet",
            "--no-deps",
            *scratch.glob("*.whl"),
        )
        packages = Path(call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
        (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        if not call(python, "-c", "import multibio.conf as conf; print(conf.__file__)").startswith(name):
            sys.exit("The wheel's environment imports the checkout.")
        own_folders = ("cache=cache", "data_root=data", "tracking.uri=sqlite:///mlflow.db")
        for experiment in ("demo", "face_iris"):
            call(python.with_name("multibio-run"), f"experiment={experiment}", *own_folders)
        call(python.with_name("multibio"), "data", "list")
        print(f"The wheel wrote {len(list(scratch.glob('outputs/runs/*/report.html')))} reports.")


if __name__ == "__main__":
    main()

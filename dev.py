"""Set up a private environment in .venv, build rocwise into it, and run one task.

    python dev.py demo       analyse the prostate data and write prostate-report.html
    python dev.py test       run the Rust and Python tests (further arguments go to pytest)
    python dev.py lint       check formatting, lints, types, stubs and import layers
    python dev.py bench      time rocwise beside other packages (further arguments select rows)
    python dev.py docs       build the manual into site/
    python dev.py study X    run the simulation study benches/studies/X.py

It needs Python 3.14 and Rust 1.100, or later, and nothing else.
"""

import os
import subprocess
import sys
import tomllib
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS_DIRECTORY = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS_DIRECTORY / ("python.exe" if os.name == "nt" else "python")


def run_command(*command: str | Path, **variables: str) -> None:
    settings = {"VIRTUAL_ENV": str(ENVIRONMENT), "PYO3_PYTHON": str(PYTHON), **variables}
    if status := subprocess.call(command, cwd=ROOT, env=os.environ | settings):
        sys.exit(status)


def install_dependencies(*group_names: str) -> None:
    """Install the named extras and dependency groups, and bring the extension up to date."""
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    groups = settings["project"]["optional-dependencies"] | settings["dependency-groups"]
    packages = [*settings["build-system"]["requires"], *settings["project"]["dependencies"]]
    packages += [package for name in group_names for package in groups[name]]
    run_command(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *packages)
    # The build backend looks for its program on the path.
    path = f"{SCRIPTS_DIRECTORY}{os.pathsep}{os.environ.get('PATH', '')}"
    install = ["install", "--quiet", "--disable-pip-version-check", "--no-build-isolation"]
    run_command(PYTHON, "-m", "pip", *install, "--no-deps", "--editable", ".", PATH=path)


def run_demo(*arguments: str) -> None:
    install_dependencies("report")
    data = Path("python", "rocwise", "datasets", "prostate.csv")
    analysis = ["--truth", "nodes", "--marker", "acid_phosphatase", "--seed", "1"]
    run_command(
        PYTHON,
        "-m",
        "rocwise",
        "report",
        data,
        *analysis,
        "--html",
        "prostate-report.html",
        *arguments,
    )


def run_tests(*arguments: str) -> None:
    install_dependencies("report", "dask", "test", "lint")
    run_command("cargo", "test", "--quiet", "--locked")
    # Idle BLAS threads spin, and would starve the other test processes.
    run_command(
        PYTHON,
        "-m",
        "pytest",
        "--quiet",
        "--numprocesses=auto",
        "-rsfE",
        *arguments,
        OPENBLAS_NUM_THREADS="1",
    )


def run_linters() -> None:
    install_dependencies("report", "dask", "test", "lint")
    run_command("cargo", "fmt", "--check")
    run_command(
        "cargo",
        "clippy",
        "--quiet",
        "--locked",
        "--all-targets",
        "--all-features",
        "--",
        "-D",
        "warnings",
    )
    run_command(PYTHON, "-m", "ruff", "format", "--check")
    run_command(PYTHON, "-m", "ruff", "check")
    run_command(PYTHON, "-m", "mypy", "--strict")
    run_command(PYTHON, "-m", "mypy.stubtest", "rocwise._core", "--mypy-config-file=pyproject.toml")
    run_command(SCRIPTS_DIRECTORY / "lint-imports", "--no-cache")


def run_benchmarks(*arguments: str) -> None:
    install_dependencies("report", "test", "bench")
    run_command(PYTHON, "-m", "benches.compare", *arguments)


def run_study(name: str = "coverage", *arguments: str) -> None:
    install_dependencies("dask", "test")
    run_command(PYTHON, "-m", f"benches.studies.{name}", *arguments)


def build_docs() -> None:
    install_dependencies("docs")
    run_command(PYTHON, "-m", "zensical", "build", "--strict", "--clean")


if __name__ == "__main__":
    tasks: dict[str, Callable[..., None]] = {
        "demo": run_demo,
        "test": run_tests,
        "lint": run_linters,
        "bench": run_benchmarks,
        "study": run_study,
        "docs": build_docs,
    }
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    print("Installing and building; the first time takes a few minutes.", file=sys.stderr)
    tasks[sys.argv[1]](*sys.argv[2:])

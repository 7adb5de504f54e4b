"""Imports of optional packages."""

from importlib import import_module
from typing import Any


def import_optional(module: str, purpose: str, extra: str | None = None) -> Any:
    """Import an optional module, or raise an error that names the package to install."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        missing = (error.name or module).partition(".")[0]
        requirement = f"rocwise with its '{extra}' extra, rocwise[{extra}]" if extra else "it"
        raise ModuleNotFoundError(
            f"{purpose} needs {missing}: install {requirement}", name=missing
        ) from None

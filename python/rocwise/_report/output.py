"""Output files: their formats, the checks of their paths, and atomic writes."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from rocwise._errors import InputError
from rocwise._extras import import_optional


class OutputFormat(NamedTuple):
    #: Such as "a figure".
    description: str
    #: Lower case, without the dot. An empty one allows a name without a suffix.
    suffixes: tuple[str, ...]
    #: The optional modules that writing it imports.
    modules: tuple[str, ...]


HTML = OutputFormat("an HTML report", ("html", "htm", ""), ("matplotlib", "jinja2"))
WORD = OutputFormat("a Word document", ("docx",), ("matplotlib", "docx"))
WORKBOOK = OutputFormat("an Excel workbook", ("xlsx",), ("xlsxwriter",))
FIGURE = OutputFormat(
    "a figure", ("png", "pdf", "svg", "tif", "tiff", "jpg", "jpeg"), ("matplotlib",)
)


def get_suffix(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def check_output_path(
    path: str | os.PathLike[str], output_format: OutputFormat, input_path: Path | None
) -> Path:
    """Reject, before any long computation, an output that cannot or must not be written."""
    target = Path(path)

    def build_error(reason: str, hint: str) -> InputError:
        return InputError(reason, parameter="path", value=path, hint=hint)

    if input_path and target.exists() and input_path.exists() and target.samefile(input_path):
        raise build_error(f"{target} is the input file", "choose another name for the output")
    if target.exists() and not target.is_file():
        raise build_error(f"{target} is not an ordinary file", "give the output a file name")
    if not (directory := target.resolve().parent).is_dir():
        raise build_error(f"the directory {directory} does not exist", "create it first")
    if get_suffix(target) not in output_format.suffixes:
        suffixes = ", ".join(f".{suffix}" for suffix in output_format.suffixes if suffix)
        raise build_error(
            f"the suffix of {target.name} is not a format of {output_format.description}",
            f"the name must end in one of {suffixes}",
        )
    for module in output_format.modules:
        import_optional(module, output_format.description, "report")
    return target


def write_atomically(path: Path, content: bytes) -> None:
    """Write a temporary file and rename it, so that a failure leaves any older file unchanged."""
    target = path.resolve()
    try:
        # A file in a temporary directory gets the default permissions, unlike one from mkstemp.
        with tempfile.TemporaryDirectory(prefix=".rocwise", dir=target.parent) as directory:
            temporary_path = Path(directory, target.name)
            temporary_path.write_bytes(content)
            if target.exists():
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None

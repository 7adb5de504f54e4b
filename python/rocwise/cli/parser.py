"""An argument parser with one-line errors, which rejects a repeated single-valued option."""

import argparse
from typing import Any, NoReturn, override

from rocwise._plot.text import to_single_line


class _StoreOnce(argparse.Action):
    """argparse's default action would keep the last value and ignore the others."""

    @override
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        stored = vars(namespace).setdefault("_stored", set())
        if self.dest in stored:
            parser.error(f"{option_string} is given twice, but takes one value")
        stored.add(self.dest)
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(suggest_on_error=True, **options)
        self.register("action", None, _StoreOnce)

    @override
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"rocwise: error: {to_single_line(message)}; see {self.prog} --help\n")

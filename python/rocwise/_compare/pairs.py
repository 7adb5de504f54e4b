"""What comparisons of several AUCs share: the table of their pairs, and the printed result."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from rocwise._display import Summary, format_number
from rocwise._inference.hypothesis import (
    TestResult,
    adjust_holm,
)
from rocwise._inference.quantiles import Confidence
from rocwise._results import Estimate, Result, SampleSummary, Table, build_interval_header, result
from rocwise._types import FloatArray

#: Time and memory grow with the number of pairs.
MAX_MARKERS = 1000
#: More pairs than those of eight AUCs are left to `pairs`.
_MAX_PRINTED_PAIRS = 28


@result
class OmnibusComparison(Result):
    """A test that several AUCs are equal, with every pair of them."""

    statistic: float
    pvalue: float
    method: str
    auc: tuple[Estimate, ...]
    pairs: Table
    note: str | None = None

    def _build_table(
        self, title: str, names: Sequence[Hashable], statistic_name: str, df_text: str
    ) -> Summary:
        rows = [auc.cells(str(name)) for name, auc in zip(names, self.auc, strict=True)]
        notes = [*self.pairs.notes, *filter(None, [self.note])]
        if len(self.pairs) <= _MAX_PRINTED_PAIRS:
            columns = ("first", "second", "difference", "low", "high", "pvalue_holm")
            rows += [
                (
                    f"{a} - {b}",
                    format_number(value),
                    f"{format_number(low)} to {format_number(high)}",
                    f"p = {format_number(p)}",
                )
                for a, b, value, low, high, p in zip(
                    *map(self.pairs.__getitem__, columns), strict=True
                )
            ]
            if len(self.pairs) > 1:
                notes.insert(0, "the pairs' p-values are Holm-adjusted; their intervals are not")
        statistic, pvalue = format_number(self.statistic), format_number(self.pvalue)
        test = f"all equal: {statistic_name} {statistic} on {df_text} df, p = {pvalue}"
        header = (*build_interval_header(self.auc[0].confidence_level)[:3], "method or test")
        return Summary(f"{title} ({self.method})", rows, header, [test, *notes])


def replace_test(tests: TestResult, index: int, test: TestResult) -> None:
    """Overwrite one of several `tests`, whose fields are arrays."""
    for array, value in zip(_list_numbers(tests), _list_numbers(test), strict=True):
        array[index] = value


def _list_numbers(test: TestResult) -> list[Any]:
    return [*test.interval[:4], test.statistic, test.pvalue]


def build_pair_table(
    names: Sequence[Hashable],
    tests: TestResult,
    method: str,
    confidence: Confidence,
    context: SampleSummary,
    notes: Sequence[str] = (),
    **extra_columns: FloatArray,
) -> Table:
    """A row for each pair of `names`, in the order of ``numpy.triu_indices``."""
    labels = np.fromiter(names, object, len(names))
    first, second = np.triu_indices(len(names), 1)
    column_names = ("difference", "low", "high", "se", "statistic", "pvalue")
    columns = dict(zip(column_names, _list_numbers(tests), strict=True))
    columns["pvalue_holm"] = adjust_holm(tests.pvalue)
    return Table(
        title=f"AUC differences with unadjusted {100 * confidence.level:g}% intervals",
        _data={"first": labels[first], "second": labels[second], **columns, **extra_columns},
        notes=tuple(notes),
        _method=method,
        _confidence_level=confidence.level,
        context=context,
    )

"""Two models' out-of-fold scores from the same folds."""

from collections.abc import Sequence

from rocwise._compare.results import build_comparison
from rocwise._data import Column, InputOptions
from rocwise._data.folds import read_dataset_with_folds
from rocwise._data.outcome import Outcome
from rocwise._errors import InputError, Parameter
from rocwise._inference.adjusted_delong import ADJUSTED_DELONG
from rocwise._inference.cross_validation import CV_METHODS, CrossValidatedAucs, get_support
from rocwise._inference.hypothesis import Hypothesis
from rocwise._results import Comparison
from rocwise._types import ColumnLike

#: The methods of `compare_paired` that exist only for folds.
FOLD_METHODS = ("cv-adjusted", "cv-conservative", "ledell")


def check_fold_options(folds: ColumnLike | None, method: str, *, is_auc: bool) -> None:
    """Raise unless `method` and the measure agree with the presence of `folds`."""
    method_term, folds_term = Parameter("method", method), Parameter("folds")
    if folds is None:
        if method in FOLD_METHODS:
            raise InputError(
                t"{method_term} compares cross-validated AUCs",
                parameter="method",
                value=method,
                hint=t"pass the test fold of each row as {folds_term}",
            )
    elif not is_auc:
        raise InputError(
            t"{folds_term} supports only the whole AUC", parameter="folds", hint="compare that"
        )
    elif method != ADJUSTED_DELONG and method not in CV_METHODS:
        raise InputError(
            t"{method_term} does not support {folds_term}",
            parameter="method",
            value=method,
            hint=t"leave out {Parameter('method')}",
        )


def compare_cross_validated(
    y_true: ColumnLike | Outcome,
    columns: Sequence[Column],
    folds: ColumnLike,
    options: InputOptions,
    method: str,
    hypothesis: Hypothesis,
) -> Comparison:
    """`compare_paired` with ``folds=``."""
    method = CV_METHODS[0] if method == ADJUSTED_DELONG else method
    support = get_support("a comparison of cross-validated AUCs", method)
    aucs = CrossValidatedAucs.compute(
        *read_dataset_with_folds(y_true, columns, folds, options, support), method
    )
    test, correlation = aucs.test_difference(hypothesis)
    estimates = [aucs.to_estimate(index, hypothesis.confidence) for index in (0, 1)]
    context = aucs.dataset.summarize()
    return build_comparison(method, test, hypothesis, estimates, correlation, context)

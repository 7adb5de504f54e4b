"""The names of the Python API, as the command line spells them in error messages."""

import shlex

from rocwise._errors import Function, Parameter, Term

#: Each keyword's option. Any other keyword has none, and keeps its Python spelling.
OPTIONS = {
    "data": "FILE",
    "y_true": "--truth",
    "y_score": "--marker",
    "markers": "--marker",
    "pos_label": "--positive",
    "neg_label": "--negative",
    "direction": "--lower",
    "thresholds": "--threshold",
    "covariates": "--covariate",
    "sample_weight": "--weights",
    "nan_policy": "--drop-missing",
    "n_resamples": "--resamples",
    "rng": "--seed",
    "null_value": "--null-value",
    **{name: f"--{name}" for name in ("rating", "reader", "modality", "case", "standalone")},
    **{
        name: f"--{name}"
        for name in ("measure", "threshold", "alternative", "margin", "covariance")
    },
    **{
        keyword: "--" + keyword.replace("_", "-")
        for keyword in (
            *("truth", "levels", "by", "where", "counts", "cluster"),
            *("curve", "criterion", "at_least", "prevalence", "confidence_level"),
            *("train", "intervals", "rule_out", "rule_in", "indeterminate", "guarantee"),
            *("combine", "refit_groups"),
            *("encoding", "sheet", "decimal", "method", "tp", "fp", "fn", "tn"),
            *("unverified_positive", "unverified_negative"),
        )
    },
}
#: The options that do not take their keyword's value.
_VALUELESS_KEYWORDS = ("nan_policy", "direction")


def format_term(term: Term) -> str:
    match term:
        case Parameter("nan_policy", "available"):
            return "--available-cases"
        case Parameter("readers" | "cases" as name, "fixed"):
            return f"--fixed-{name}"
        case Parameter(name, value) if name in OPTIONS:
            if value is ... or name in _VALUELESS_KEYWORDS:
                return OPTIONS[name]
            labels = value if isinstance(value, list | tuple) else [value]
            return f"{OPTIONS[name]} {shlex.quote(','.join(map(str, labels)))}"
        case Function():
            return f"Python's {term}"
        case _:
            return str(term)

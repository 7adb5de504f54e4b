"""The exception for each variant of the Rust enum `ModelError`.

No hint suggests dropping, shifting, rounding or merging scores: each would change the estimate.
"""

from string.templatelib import Template

from rocwise._errors import FitError, Function, InputError, Parameter

_SCORES = Parameter("y_score")
_USE_EMPIRICAL = t"use {Function('roc')} for the empirical curve"
_USE_RANKS = t"use {Function('ordinal_roc')} or {Function('roc')}, which depend only on ranks"
_USE_DELTA = t"pass {Parameter('method', 'delta-probit')}"


def build_exception(variant: tuple[object, ...]) -> InputError:
    """Return the exception for a tuple of a variant's name and fields."""
    error = _build_continuous_error(variant) or _build_ordinal_error(variant)
    if error is None:
        raise AssertionError(f"unknown error variant {variant!r}")
    return error


def _describe_model(is_gamma: bool) -> str:
    return "the gamma model" if is_gamma else "a log or Box-Cox transform"


def _build_fit_error(reason: Template, hint: Template = _USE_EMPIRICAL) -> FitError:
    return FitError(reason, parameter="y_score", hint=hint)


def _build_continuous_error(variant: tuple[object, ...]) -> InputError | None:
    """Return the exception for a failure of a parametric, kernel or empirical-likelihood fit."""
    match variant:
        case ("InfiniteScore", class_name):
            return InputError(
                t"{_SCORES} has infinite values in the {class_name} class, which this model "
                t"cannot fit",
                parameter="y_score",
                hint=_USE_RANKS,
            )
        case ("RangeOverflow", class_name):
            return InputError(
                t"the range of {_SCORES} in the {class_name} class overflows float64",
                parameter="y_score",
                hint=_USE_RANKS,
            )
        case ("TooFewSubjects", class_name):
            return _build_fit_error(
                t"{_SCORES} has too few values in the {class_name} class: the fit needs at least "
                t"2 distinct scores in each class"
            )
        case ("ConstantScores", class_name):
            return _build_fit_error(
                t"{_SCORES} is constant in the {class_name} class: the fit needs at least "
                t"2 distinct scores in each class"
            )
        case ("NonPositiveScore", bool(is_gamma), minimum):
            return InputError(
                t"{_describe_model(is_gamma)} needs positive values, but {_SCORES} has {minimum:g}",
                parameter="y_score",
                value=minimum,
                hint=_USE_RANKS,
            )
        case ("ScoreRatioTooLarge", bool(is_gamma), limit):
            return InputError(
                t"the ratio of the largest to the smallest value of {_SCORES} exceeds {limit:g}, "
                t"the limit for {_describe_model(is_gamma)}",
                parameter="y_score",
                hint=_USE_RANKS,
            )
        case ("GammaShapeTooLarge", class_name, limit):
            return _build_fit_error(
                t"cannot fit the gamma model: {_SCORES} is nearly constant in the {class_name} "
                t"class, so its shape exceeds {limit:g}"
            )
        case ("BinormalOutOfRange", a, b):
            return _build_fit_error(
                t"cannot fit a binormal model: the standard deviation of {_SCORES} in one class is "
                t"negligible on the scale of the other (a = {a:.3g}, b = {b:.3g})"
            )
        case ("LikelihoodNotMaximized",):
            return _build_fit_error(
                t"the maximum-likelihood fit did not converge: {_SCORES} is nearly constant or "
                t"almost wholly censored in one class, or its range overflows float64"
            )
        case ("BandwidthOutOfRange", bandwidth):
            return InputError(
                t"a {Parameter('bandwidth')} of {bandwidth:g} underflows or overflows float64",
                parameter="bandwidth",
                value=bandwidth,
                hint=t"express {_SCORES} and any fixed {Parameter('bandwidth')} in units in which "
                t"they are closer to 1",
            )
        case ("TooManySubjectsToSmooth", subject_count, limit):
            return InputError(
                t"{Parameter('method', 'smoothed-bootstrap')} takes at most {limit:.0f} subjects, "
                t"not {subject_count:.0f}",
                parameter="method",
                value="smoothed-bootstrap",
                hint=t"pass {Parameter('method', 'centroid-bootstrap')}, which has no limit",
            )
    return None


def _build_ordinal_error(variant: tuple[object, ...]) -> InputError | None:
    """Return the exception for a failure of a maximum-likelihood fit to ratings."""
    match variant:
        case ("TooFewCategories", category_count, limit):
            return _build_fit_error(
                t"too few categories: a binormal fit needs ratings in at least {limit}, and these "
                t"use {category_count}",
                t"{_USE_EMPIRICAL}, or {Function('diagnostic_test')} for a binary test",
            )
        case ("SeparatedRatings",):
            return _build_fit_error(
                t"the ratings are degenerate: no negative is rated above any positive, so the "
                t"likelihood has its supremum at the perfect curve"
            )
        case ("NoInteriorRating", class_name):
            other_class = "negative" if class_name == "positive" else "positive"
            return _build_fit_error(
                t"the ratings are degenerate: no {class_name} is rated strictly between the lowest "
                t"and the highest {other_class}, so the binormal likelihood has no finite maximum",
                t"pass {Parameter('proper', True)}, or {_USE_EMPIRICAL}",
            )
        case ("NotConverged",):
            return _build_fit_error(
                t"the maximum-likelihood fit did not converge: the ratings are nearly degenerate "
                t"or far from binormal"
            )
        case ("SingularInformation", is_observed):
            use_expected = t"pass {Parameter('information', 'expected')}, or {_USE_EMPIRICAL}"
            return _build_fit_error(
                t"the {'observed' if is_observed else 'expected'} information matrix is singular",
                use_expected if is_observed else _USE_EMPIRICAL,
            )
        case ("TooManyBoundaries", boundary_count, limit):
            return InputError(
                t"the full covariance is limited to {limit} boundaries, and this fit has "
                t"{boundary_count}",
                value=boundary_count,
                hint="use .covariance for the covariance of a and b",
            )
        case ("ProfileOfConventionalModel",):
            return _build_profile_error(t"needs {Parameter('proper', True)}")
        case ("TooManyRunsToProfile", run_count, limit):
            return _build_profile_error(t"takes at most {limit} runs of scores, not {run_count}")
        case ("PairedFit", None | int() as test_index, InputError() as cause):
            subject = {0: "first test", 1: "second test", None: "pair of tests"}[test_index]
            return FitError(
                t"the {subject} has no binormal fit: {cause.reason}",
                parameter="method",
                value="ordinal",
                hint=t"compare the empirical AUCs with {Parameter('method', 'delong')}",
            )
    return None


def _build_profile_error(requirement: Template) -> InputError:
    return InputError(
        t"{Parameter('method', 'profile-likelihood')} {requirement}",
        parameter="method",
        value="profile-likelihood",
        hint=_USE_DELTA,
    )

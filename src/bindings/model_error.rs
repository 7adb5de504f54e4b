//! Failures of a model fit as Python exceptions. `rocwise._model_errors` has the messages.

use pyo3::prelude::*;

use super::error::build_exception;
use crate::estimators::ModelError;
use crate::estimators::ordinal::Information;
use crate::estimators::parametric::PositiveModel;

const MODULE: &str = "rocwise._model_errors";

pub(super) fn convert_error(py: Python<'_>, error: ModelError) -> PyResult<Bound<'_, PyAny>> {
    /// Lists each variant with its fields, optionally followed by the expression to pass for one.
    macro_rules! convert {
        (@value $field:ident) => { $field };
        (@value $field:ident, $value:expr) => { $value };
        ($($variant:ident { $($field:ident $(: $value:expr)?),* })*) => {
            match error {
                $(ModelError::$variant { $($field),* } => build_exception(
                    py,
                    MODULE,
                    (stringify!($variant), $(convert!(@value $field $(, $value)?)),*),
                ),)*
            }
        };
    }
    convert! {
        InfiniteScore { class: class.to_string() }
        RangeOverflow { class: class.to_string() }
        TooFewSubjects { class: class.to_string() }
        ConstantScores { class: class.to_string() }
        NonPositiveScore { model: model == PositiveModel::Gamma, min }
        ScoreRatioTooLarge { model: model == PositiveModel::Gamma, limit }
        GammaShapeTooLarge { class: class.to_string(), limit }
        BinormalOutOfRange { a, b }
        LikelihoodNotMaximized {}
        BandwidthOutOfRange { bandwidth }
        TooManySubjectsToSmooth { subject_count, limit }
        TooFewCategories { category_count, limit }
        SeparatedRatings {}
        NoInteriorRating { class: class.to_string() }
        NotConverged {}
        SingularInformation { kind: kind == Information::Observed }
        TooManyBoundaries { boundary_count, limit }
        ProfileOfConventionalModel {}
        TooManyRunsToProfile { run_count, limit }
        PairedFit { test_index, source: convert_error(py, *source)? }
    }
}

//! Failures of a model fit.

use super::ordinal::Information;
use super::parametric::PositiveModel;
use super::smooth::Class;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("the {class} class has an infinite score")]
    InfiniteScore { class: Class },
    #[error("the range of the scores of the {class} class overflows")]
    RangeOverflow { class: Class },
    #[error("the {class} class has fewer than 2 subjects")]
    TooFewSubjects { class: Class },
    #[error("the scores of the {class} class are constant")]
    ConstantScores { class: Class },
    #[error("the {model:?} model requires positive scores, but the minimum is {min}")]
    NonPositiveScore { model: PositiveModel, min: f64 },
    #[error("the {model:?} model requires max / min of the scores to be at most {limit:e}")]
    ScoreRatioTooLarge { model: PositiveModel, limit: f64 },
    #[error("the gamma shape of the {class} class exceeds {limit:e}")]
    GammaShapeTooLarge { class: Class, limit: f64 },
    #[error("the binormal parameters a = {a:e}, b = {b:e} are outside the supported range")]
    BinormalOutOfRange { a: f64, b: f64 },
    #[error("the likelihood of the censored or pooled scores was not maximized")]
    LikelihoodNotMaximized,
    #[error("a bandwidth of {bandwidth:e} underflows or overflows")]
    BandwidthOutOfRange { bandwidth: f64 },
    #[error("{subject_count} subjects exceed the smoothed bootstrap's limit of {limit}")]
    TooManySubjectsToSmooth { subject_count: f64, limit: f64 },
    #[error("the ratings have {category_count} categories, fewer than {limit}")]
    TooFewCategories { category_count: usize, limit: usize },
    #[error("no negative is rated above any positive")]
    SeparatedRatings,
    #[error("no {class} is rated strictly inside the range of the other class")]
    NoInteriorRating { class: Class },
    #[error("the maximum-likelihood fit did not converge")]
    NotConverged,
    #[error("the {kind:?} information matrix is singular")]
    SingularInformation { kind: Information },
    #[error("{boundary_count} boundaries exceed the dense covariance matrix's limit of {limit}")]
    TooManyBoundaries { boundary_count: usize, limit: usize },
    #[error("the profile likelihood requires the proper model")]
    ProfileOfConventionalModel,
    #[error("{run_count} runs exceed the profile likelihood's limit of {limit}")]
    TooManyRunsToProfile { run_count: usize, limit: usize },
    /// `test_index` identifies the test whose marginal fit failed; `None` is the joint fit.
    #[error("the paired fit failed: {source}")]
    PairedFit { test_index: Option<usize>, source: Box<Self> },
}

"""ROC regression: the curve as a function of covariates."""

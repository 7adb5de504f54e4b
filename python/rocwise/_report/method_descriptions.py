"""How the methods paragraph names each method. ``{key}`` cites one of `REFERENCES`."""

REFERENCES = {
    "box": "Box GEP, Cox DR. An analysis of transformations. J R Stat Soc B 1964;26:211-252.",
    "brown": "Brown LD, Cai TT, DasGupta A. Interval estimation for a binomial proportion. "
    "Stat Sci 2001;16:101-133.",
    "clopper": "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in "
    "the case of the binomial. Biometrika 1934;26:404-413.",
    "cochran": "Cochran WG. The combination of estimates from different experiments. Biometrics "
    "1954;10:101-129.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics "
    "1988;44:837-845.",
    "donner": "Donner A, Zou GY. Closed-form confidence intervals for functions of the normal "
    "mean and standard deviation. Stat Methods Med Res 2012;21:347-359.",
    "dorfman": "Dorfman DD, Alf E. Maximum-likelihood estimation of parameters of "
    "signal-detection theory and determination of confidence intervals: rating-method data. "
    "J Math Psychol 1969;6:487-496.",
    "efron": "Efron B, Tibshirani RJ. An Introduction to the Bootstrap. Chapman & Hall; 1993.",
    "hillis": "Hillis SL. A comparison of denominator degrees of freedom methods for multiple "
    "observer ROC analysis. Stat Med 2007;26:596-619.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat "
    "1979;6:65-70.",
    "janes": "Janes H, Pepe MS. Adjusting for covariate effects on classification accuracy using "
    "the covariate-adjusted receiver operating characteristic curve. Biometrika 2009;96:371-382.",
    "korn": "Korn EL, Graubard BI. Confidence intervals for proportions with small expected "
    "number of positive counts estimated from survey data. Survey Methodology 1998;24:193-201.",
    "labroc": "Metz CE, Herman BA, Shen JH. Maximum likelihood estimation of receiver operating "
    "characteristic (ROC) curves from continuously-distributed data. Stat Med 1998;17:1033-1053.",
    "ledell": "LeDell E, Petersen M, van der Laan M. Computationally efficient confidence "
    "intervals for cross-validated area under the ROC curve estimates. Electron J Stat "
    "2015;9:1583-1607.",
    "mercaldo": "Mercaldo ND, Lau KF, Zhou XH. Confidence intervals for predictive values with "
    "an emphasis to case-control studies. Stat Med 2007;26:2170-2183.",
    "metz": 'Metz CE, Pan X. "Proper" binormal ROC curves: theory and maximum-likelihood '
    "estimation. J Math Psychol 1999;43:1-33.",
    "mover": "Newcombe RG. Interval estimation for the difference between independent "
    "proportions: comparison of eleven methods. Stat Med 1998;17:873-890.",
    "newcombe": "Newcombe RG. Confidence intervals for an effect size measure based on the "
    "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Stat Med 2006;25:559-573.",
    "obuchowski": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics "
    "1997;53:567-578.",
    "optimism": "Efron B. Estimating the error rate of a prediction rule: improvement on "
    "cross-validation. J Am Stat Assoc 1983;78:316-331.",
    "polansky": "Polansky AM, Baker ER. Multistage plug-in bandwidth selection for kernel "
    "distribution function estimates. J Stat Comput Simul 2000;65:63-80.",
    "rockette": "Obuchowski NA, Rockette HE. Hypothesis testing of diagnostic accuracy for "
    "multiple readers and multiple tests: an ANOVA approach with dependent observations. Commun "
    "Stat Simul Comput 1995;24:285-308.",
    "schisterman": "Schisterman EF, Perkins NJ. Confidence intervals for the Youden index and "
    "corresponding optimal cut-point. Commun Stat Simul Comput 2007;36:549-563.",
    "simel": "Simel DL, Samsa GP, Matchar DB. Likelihood ratios with confidence: sample size "
    "estimation for diagnostic test studies. J Clin Epidemiol 1991;44:763-770.",
    "tango": "Tango T. Equivalence test and confidence interval for the difference in "
    "proportions for the paired-sample design. Stat Med 1998;17:891-908.",
    "thiele": "Thiele C, Hirschfeld G. cutpointr: improved estimation and validation of optimal "
    "cutpoints in R. J Stat Softw 2021;98(11):1-27.",
    "tong": "Tong X, Feng Y, Li JJ. Neyman-Pearson classification algorithms and NP receiver "
    "operating characteristics. Sci Adv 2018;4:eaao1659.",
    "youden": "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32-35.",
    "zou": "Zou GY, Donner A. Construction of confidence limits about effect measures: a general "
    "approach. Stat Med 2008;27:1693-1702.",
}

#: "The ROC curve was ..."
CURVES = {
    "empirical": "estimated empirically",
    "binormal": "fitted with a normal distribution in each class",
    "binormal-log": "fitted with a log-normal distribution in each class",
    "binormal-boxcox": "fitted with a normal distribution in each class after a common Box-Cox "
    "transformation {box}",
    "bigamma": "fitted with a gamma distribution in each class by maximum likelihood",
    "kernel": "smoothed with a Gaussian kernel and plug-in bandwidths {polansky}",
    "ordinal": "fitted to the ordered values by maximum likelihood under the binormal model "
    "{dorfman}{labroc}",
    "proper": "fitted to the ratings by maximum likelihood under the proper binormal model {metz}",
}

#: "Cut-points were chosen to ..."
CRITERIA = {
    "youden": "maximise Youden's index {youden}",
    "closest": "lie nearest to the point of perfect sensitivity and specificity",
    "symmetry": "bring sensitivity and specificity closest together",
    "maximin": "maximise the lesser of sensitivity and specificity",
    "product": "maximise the product of sensitivity and specificity",
    "min-sensitivity": "maximise specificity at a sensitivity of at least",
    "min-specificity": "maximise sensitivity at a specificity of at least",
}

#: "Intervals were obtained by ...", for the `method` that an estimate reports.
INTERVALS = {
    "adjusted-score": "Newcombe's score method {newcombe} with its variance rescaled toward "
    "DeLong's estimate {delong} (an adjustment particular to rocwise)",
    "newcombe": "Newcombe's score method {newcombe}",
    "delong": "DeLong's method {delong}",
    "delta": "the delta method",
    "profile": "testing each threshold for being the best and adding the binomial error of the "
    "plausible ones (a profile method particular to rocwise, calibrated by simulation)",
    "bootstrap": "the percentile bootstrap {efron}",
    "delta-probit": "the delta method on the probit scale",
    "delta-logit": "the delta method {schisterman} (with rates on the logit scale, and "
    "small-sample corrections particular to rocwise)",
    "unsmoothed": "the empirical curve's score interval {newcombe} with its variance rescaled "
    "toward DeLong's estimate {delong}, widened to include the kernel estimate (both adjustments "
    "particular to rocwise)",
    "delta-adjusted": "the delta method on the probit scale, with a critical value adjusted for "
    "small classes",
    "bootstrap-unsmoothed": "the empirical curve's profile intervals, widened to include the "
    "kernel estimates and, for the threshold, the percentile bootstrap's interval {efron} (a "
    "method particular to rocwise)",
    "bootstrap-score": "the percentile bootstrap {efron}, with the rates' intervals widened to "
    "include Wilson's score intervals (a combination particular to rocwise)",
    "clopper-pearson": "the Clopper-Pearson method {clopper}",
    "mover": "combining the modified Wilson limits {brown} of two proportions (MOVER) "
    "{mover}{zou}{donner}",
    "log": "the log method {simel}",
    "log odds ratio": "the standard error of its logarithm",
    "logit": "the logit method {mercaldo}",
}

#: What differs in the 2x2 table's ``method="log"``.
PUBLISHED_TABLE_INTERVALS = {
    "mover": "combining the Wilson limits of two proportions (MOVER) {mover}{donner}",
}

#: "That all AUCs are equal was tested by ...", for the `method` of `compare_markers`.
TESTS = {
    "adjusted-delong": "the Wald statistic from the same covariance matrix, referred to the "
    "chi-square distribution or, with few subjects per marker, to an F distribution",
    "delong": "the chi-square test from the same covariance matrix",
    "hotelling": "Hotelling's F test from the same covariance matrix",
    "holm": "the smallest Holm-adjusted p-value",
}

"""Naive versions of the smooth estimators, written from their published formulas."""

import numpy as np
from scipy import integrate, optimize, special, stats

POWERS = {"epanechnikov": 1, "biweight": 2, "triweight": 3}
KERNELS = ["gaussian", *POWERS]


def get_kernel_distribution(name):
    """(1 - u^2)^p on [-1, 1] is a shifted beta density."""
    if name == "gaussian":
        return stats.norm()
    return stats.beta(POWERS[name] + 1, POWERS[name] + 1, loc=-1, scale=2)


def compute_kernel_cdf(values, bandwidth, points, kernel="gaussian"):
    u = np.subtract.outer(points, values) / bandwidth
    if kernel == "gaussian":
        return special.ndtr(u).mean(axis=-1)
    shape = POWERS[kernel] + 1
    return special.betainc(shape, shape, np.clip((u + 1) / 2, 0, 1)).mean(axis=-1)


def compute_kernel_auc(negative, positive, bandwidths, kernel):
    """The mean over pairs of P(x1 + h1 U1 > x0 + h0 U0)."""
    h0, h1 = bandwidths
    differences = np.subtract.outer(positive, negative).ravel()
    if kernel == "gaussian":
        return special.ndtr(differences / np.hypot(h0, h1)).mean()
    # For U1 in [start, end] the integrand is one polynomial; above `end` the CDF of U0 is 1.
    k = get_kernel_distribution(kernel)
    start, end = (np.clip((endpoint - differences) / h1, -1, 1) for endpoint in (-h0, h0))
    nodes, weights = np.polynomial.legendre.leggauss(10)
    u = (start + end) / 2 + np.outer(nodes, end - start) / 2
    overlap = weights @ (k.pdf(u) * k.cdf((differences + h1 * u) / h0)) * (end - start) / 2
    return (overlap + k.sf(end)).mean()


def compute_optimal_bandwidth(n, roughness, kernel):
    k = get_kernel_distribution(kernel)
    rho = 2 * integrate.quad(lambda u: u * k.pdf(u) * k.cdf(u), *k.support())[0]
    return (rho / (n * k.var() ** 2 * roughness)) ** (1 / 3)


def estimate_scale(values):
    return min(np.std(values, ddof=1), stats.iqr(values) / 1.349)


def select_normal_reference_bandwidth(values, kernel):
    return compute_optimal_bandwidth(
        len(values), 1 / (4 * np.sqrt(np.pi) * estimate_scale(values) ** 3), kernel
    )


def select_polansky_baker_bandwidth(values, kernel):
    n, differences = len(values), np.subtract.outer(values, values)
    psi = -15 / (16 * np.sqrt(np.pi) * estimate_scale(values) ** 7)
    for r in (4, 2):
        g = (2 * special.eval_hermitenorm(r, 0) * stats.norm.pdf(0) / (-n * psi)) ** (1 / (r + 3))
        terms = special.eval_hermitenorm(r, differences / g) * stats.norm.pdf(differences / g)
        psi = terms.sum() / (n**2 * g ** (r + 1))
    return compute_optimal_bandwidth(n, -psi, kernel)


def select_altman_leger_bandwidth(values, kernel):
    n, k = len(values), get_kernel_distribution(kernel)
    g = np.std(values, ddof=1) * n**-0.3
    u = np.subtract.outer(values, values) / g
    densities = k.pdf(u)
    log_pdf_derivative = -u if kernel == "gaussian" else -2 * POWERS[kernel] * u / (1 - u**2)
    d2 = (densities.sum() - n * k.pdf(0)) / (n * (n - 1) * g)
    d3 = np.sum((densities * log_pdf_derivative).sum(axis=1) ** 2) / (n**3 * g**4)
    return compute_optimal_bandwidth(n, d3 / d2, kernel)


def fit_bigamma(negative, positive, common):
    """Shapes and scales, from a general-purpose optimizer on the log-likelihood."""
    indices = {None: [0, 1, 2, 3], "shape": [0, 0, 1, 2], "scale": [0, 1, 2, 2]}[common]

    def objective(logs):
        k0, k1, s0, s1 = np.exp(logs)[indices]
        terms = (stats.gamma.logpdf(negative, k0, 0, s0), stats.gamma.logpdf(positive, k1, 0, s1))
        return -np.concatenate(terms).mean()

    start = np.zeros(max(indices) + 1)
    result = optimize.minimize(objective, start, jac="3-point", options={"gtol": 1e-9})
    return np.exp(result.x)[indices]


class Normal:
    """Analytic derivatives in (mean, sd)."""

    def __init__(self, mean, sd):
        self.mean, self.sd, self.distribution = mean, sd, stats.norm(mean, sd)

    def information(self, n):
        return np.diag([n, 2 * (n - 1)]) / self.sd**2

    def cdf_gradient(self, x):
        return -self.distribution.pdf(x) * np.array([1, (x - self.mean) / self.sd])

    def score(self, x):
        z = (x - self.mean) / self.sd
        return np.array([z, z * z - 1]) / self.sd

    def log_pdf_derivative(self, x):
        return -(x - self.mean) / self.sd**2


class Gamma:
    """Analytic derivatives in (shape, scale)."""

    def __init__(self, shape, scale):
        self.shape, self.scale, self.distribution = shape, scale, stats.gamma(shape, scale=scale)

    def information(self, n):
        k, s = self.shape, self.scale
        return n * np.array([[special.polygamma(1, k), 1 / s], [1 / s, k / s**2]])

    def cdf_gradient(self, x):
        # Term by term in P(k, z) = sum of z^(k + j) exp(-z) / Gamma(k + j + 1).
        z, orders = x / self.scale, self.shape + np.arange(600)
        terms = np.exp(orders * np.log(z) - z - special.gammaln(orders + 1))
        return np.array(
            [terms @ (np.log(z) - special.psi(orders + 1)), -z * self.distribution.pdf(x)]
        )

    def score(self, x):
        z = x / self.scale
        return np.array([np.log(z) - special.psi(self.shape), (z - self.shape) / self.scale])

    def log_pdf_derivative(self, x):
        return (self.shape - 1) / x - 1 / self.scale


def compute_standard_errors(negative, positive, sizes, shared_index, cutpoint):
    """Delta-method standard errors (Schisterman & Perkins 2007), from analytic gradients.

    `shared_index` is the index of the parameter that the classes have in common, if any.
    """
    design = np.eye(4)
    if shared_index is not None:
        design[:, shared_index] += design[:, shared_index + 2]
        design = np.delete(design, shared_index + 2, axis=1)
    information = np.zeros((4, 4))
    information[:2, :2] = negative.information(sizes[0])
    information[2:, 2:] = positive.information(sizes[1])
    covariance = design @ np.linalg.inv(design.T @ information @ design) @ design.T

    def negative_cdf_gradient(x):
        return np.r_[negative.cdf_gradient(x), 0, 0]

    def positive_cdf_gradient(x):
        return np.r_[0, 0, positive.cdf_gradient(x)]

    def auc_gradient(low, high):
        def integrand(x):
            return positive.distribution.pdf(x) * negative_cdf_gradient(
                x
            ) - negative.distribution.pdf(x) * positive_cdf_gradient(x)

        return integrate.fixed_quad(
            lambda xs: np.transpose([integrand(x) for x in xs]), low, high, n=150
        )[0]

    density, threshold_90 = negative.distribution.pdf(cutpoint), negative.distribution.ppf(0.9)
    ratio = positive.distribution.pdf(threshold_90) / negative.distribution.pdf(threshold_90)
    curvature = negative.log_pdf_derivative(cutpoint) - positive.log_pdf_derivative(cutpoint)
    threshold_gradient = -np.r_[negative.score(cutpoint), -positive.score(cutpoint)] / curvature
    gradients = {
        "threshold": threshold_gradient,
        "youden": negative_cdf_gradient(cutpoint) - positive_cdf_gradient(cutpoint),
        "specificity": negative_cdf_gradient(cutpoint) + density * threshold_gradient,
        "sensitivity": -positive_cdf_gradient(cutpoint) - density * threshold_gradient,
        "auc": auc_gradient(*negative.distribution.ppf([1e-13, 1 - 1e-13])),
        "partial_auc": auc_gradient(*negative.distribution.ppf([0.7, 0.95])),
        "sensitivity_at": ratio * negative_cdf_gradient(threshold_90)
        - positive_cdf_gradient(threshold_90),
    }
    return {name: np.sqrt(g @ covariance @ g) for name, g in gradients.items()}

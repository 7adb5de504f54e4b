"""The AUC of the binormal curve ``ROC(p) = Phi(a + b Phi^-1(p))``, and its gradient."""

import math

from rocwise._inference.quantiles import compute_normal_cdf, compute_normal_pdf


def compute_binormal_auc(a: float, b: float) -> float:
    """``Phi(a / sqrt(1 + b²))``."""
    return float(compute_normal_cdf(a / math.hypot(1, b)))


def compute_deviate_gradient(a: float, b: float) -> tuple[float, float]:
    """The derivatives of ``a / sqrt(1 + b²)``, the probit of the AUC, by a and by b."""
    norm = math.hypot(1, b)
    return 1 / norm, -(a / norm) * (b / norm) / norm


def compute_auc_gradient(a: float, b: float) -> tuple[float, float]:
    """The derivatives of the AUC by a and by b."""
    density = compute_normal_pdf(a / math.hypot(1, b))
    by_a, by_b = compute_deviate_gradient(a, b)
    return density * by_a, density * by_b

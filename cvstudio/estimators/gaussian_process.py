"""A kernel model whose marginal likelihood says how much each column counts (Rasmussen and Williams 2006)."""

from typing import Any

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge

from cvstudio.estimators.smooth import KernelRegressor

_ROWS_TO_LEARN_SCALES = 250
_SEARCH_STEPS = 12
_LEAST_NOISE = 1e-6  # as a share of the signal's variance


def evidence_loss(logs: Any, X: Any, y: Any) -> tuple[float, Any]:
    """Minus the log marginal likelihood of a centred `y`, up to a constant, and its slopes.

    `logs` are those of the columns' scales, and last of the noise. The signal's variance takes its best value.
    scikit-learn's own slopes take rows × rows × columns of memory and time, and these only products of matrices.
    """
    scaled, noise = X * np.exp(logs[:-1]), np.exp(logs[-1])
    kernel = np.exp(-cdist(scaled, scaled, "sqeuclidean"))
    root = cholesky(kernel + noise * np.eye(len(y)), lower=True)
    inverse = lapack.dpotri(root, lower=True)[0]
    inverse += np.tril(inverse, -1).T
    weights = inverse @ y
    variance = weights @ y / len(y)
    by_kernel = (inverse - np.outer(weights, weights) / variance) / 2
    pulls = by_kernel * kernel
    by_scales = 4 * (((pulls @ scaled) * scaled).sum(axis=0) - pulls.sum(axis=1) @ scaled**2)
    loss = len(y) * np.log(variance) / 2 + np.log(root.diagonal()).sum()
    return loss, np.append(by_scales, by_kernel.trace() * noise)


class GaussianProcess(KernelRegressor):
    """Its mean, on synthetic landmarks. It chooses nothing on inner splits, so a blend refits it whole on each."""

    landmarks = "synthetic"

    def __init__(self, n_components: int = 250, random_state: int = 0) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def _scales(self, X: Any, y: Any, w: Any, some: Any) -> Any:
        usual, width = -np.log(X.var(axis=0).sum() or 1) / 2 - 0.85, X.shape[1]
        X, y = X[some[:_ROWS_TO_LEARN_SCALES]] - X.mean(axis=0), y[some[:_ROWS_TO_LEARN_SCALES]]
        logs = np.append(np.full(width, usual), -2)

        def with_prior(tried: Any) -> tuple[float, Any]:
            # Standard normal priors draw the scales' logarithms to their mean, and that to the usual one.
            loss, slopes = evidence_loss(tried, X, (y - y.mean()) / y.std())
            apart, shift = tried[:-1] - tried[:-1].mean(), tried[:-1].mean() - usual
            return loss + (apart @ apart + shift**2) / 2, slopes + np.append(apart + shift / width, 0)

        if np.ptp(y):
            bounds = [(usual - 6, usual + 5)] * width + [(np.log(_LEAST_NOISE), 4)]
            logs = minimize(with_prior, logs, jac=True, bounds=bounds, options={"maxfun": _SEARCH_STEPS}).x
        self.noise_ = float(np.exp(logs[-1]))
        return np.exp(logs[:-1])

    def _linear_model(self) -> Any:
        return Ridge(self.noise_)

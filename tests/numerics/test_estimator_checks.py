from sklearn.utils.estimator_checks import parametrize_with_checks

from app.engine.estimators.bayesian import BayesianLinearRegressor
from app.engine.estimators.hierarchical import HierarchicalRegressor
from app.engine.estimators.network import NetworkClassifier, NetworkRegressor
from app.engine.estimators.nonlinear import FormulaRegressor


@parametrize_with_checks(
    [
        NetworkRegressor(),
        NetworkClassifier(max_iter=100),
        BayesianLinearRegressor(),
        HierarchicalRegressor(),
        FormulaRegressor(starts=3),
    ]
)
def test_keeps_scikit_learns_contract(estimator, check):
    check(estimator)

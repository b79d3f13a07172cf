"""The methods, the views and the splits, as parts for scikit-learn."""

from bjax.estimators.classifiers import RELMClassifier, WDBMClassifier
from bjax.estimators.splitter import LeakFreeKFold
from bjax.estimators.transformer import ViewTransformer

__all__ = ["LeakFreeKFold", "RELMClassifier", "ViewTransformer", "WDBMClassifier"]

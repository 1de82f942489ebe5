"""The peers, behind scikit-learn's `fit` and `predict` over lists of raw clips."""

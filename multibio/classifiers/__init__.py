"""Estimators from features to scores."""

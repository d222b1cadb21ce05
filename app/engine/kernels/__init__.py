"""Compiled loops of the predictors. These import numba, so import them inside functions."""

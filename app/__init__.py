"""Wirelearn: machine learning on well logs."""

"""The quantity-aware model. Start with `model.py`.

A stored model knows the features that this package computes by their names.
"""

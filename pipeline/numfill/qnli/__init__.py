"""Quantitative inference: whether one statement with numbers entails or contradicts another."""

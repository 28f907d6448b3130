"""Numerals, sentences and answers: pure functions on text."""

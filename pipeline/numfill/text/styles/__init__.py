"""Rewrite NumHG's house style as other newsrooms write, with every amount unchanged."""

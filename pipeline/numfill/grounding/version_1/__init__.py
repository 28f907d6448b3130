"""The candidates that rankers of version 1 were fitted on. Change nothing here, even a mistake.

It reads one site's house style. `grounding/versions.py` gives it to the runs that ask for it.
"""

"""The output of `predict` and `check`, in each format."""

"""Prompts as token ids, the trainer, the engines and the classifiers."""

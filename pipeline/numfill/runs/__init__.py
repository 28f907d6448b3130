"""Run folders: deciding which stages are up to date, and running the others."""

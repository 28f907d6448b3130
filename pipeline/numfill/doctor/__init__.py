"""`numfill doctor`: what this machine has, and a real trial of what a recipe needs."""

"""`score`: what the surrogate and the acting model are asked about each step."""

"""Find out whether a language model's confidence can be trusted, and gate on it."""

"""Sets of questions: the user's own, published ones, and a generated battery."""

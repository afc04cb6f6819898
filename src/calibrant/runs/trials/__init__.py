"""One question put to one model, from its prompt to its graded row, for any plan that asks."""

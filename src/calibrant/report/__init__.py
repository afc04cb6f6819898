"""Terminal text, HTML and figures: a result goes in, and nothing is computed."""

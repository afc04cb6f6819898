"""The proxy for OpenAI chat completions. What it cannot read, it does not pass on."""

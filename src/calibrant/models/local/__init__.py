"""Transformers models run in this process. Only `generate` can be imported without PyTorch."""

"""Driving models in bulk: a plan of requests in, a journal of replies out."""

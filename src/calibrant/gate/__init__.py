"""The gate in production: decisions, the review queue, the HTTP service and the proxy."""

"""What the library and the command line both start from. docs/gate.md and serve.md state them."""

REVIEWS = "calibrant-reviews.sqlite"
SAMPLE = "5%"
RETENTION_DAYS = 30.0
TIMEOUT = 60.0

HOST = "127.0.0.1"
PORT = 8400
WAIT = 30.0
MAX_BODY = 8 * 2**20
MAX_QUEUE = 128

TOKEN_VARIABLE = "CALIBRANT_GATE_TOKEN"
REVIEW_TOKEN_VARIABLE = "CALIBRANT_REVIEW_TOKEN"
UPSTREAM_KEY_VARIABLE = "CALIBRANT_UPSTREAM_KEY"

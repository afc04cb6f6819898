"""Running the application."""

import uvicorn
from fastapi import FastAPI

_GRACE_SECONDS = 5


def server_of(app: FastAPI) -> uvicorn.Server:
    """It keeps no access log, since an address may hold a key."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,  # longer than clients keep an idle connection
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)

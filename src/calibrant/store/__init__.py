"""Files on disk: atomic writes and checksums."""

"""A validity audit's requests, the files that declare it, and its folder."""

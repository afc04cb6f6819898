"""The probe as a plan of requests, and its run folder."""

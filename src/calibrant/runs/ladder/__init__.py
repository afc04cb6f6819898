"""The profile-injection ladder as plans for the runner, and its run folder."""

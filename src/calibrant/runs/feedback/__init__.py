"""The feedback experiment: an agent sees no score, the true one, or a random one."""

"""What an analysis returns, and every output renders."""

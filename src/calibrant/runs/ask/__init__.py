"""`ask` and `study`: questions and a design in, a sealed folder out."""

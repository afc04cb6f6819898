"""Language models behind one small protocol: hosted APIs and local weights."""

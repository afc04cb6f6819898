"""Files on disk: the journal, signatures and atomic writes."""

"""Pure text functions: reading a reply, comparing answers, grading."""

"""From a finished turn to a stored memory."""

"""Have a model write lessons of stored turns, for a user who has asked for that."""

"""What happens to memories after they are stored: facts, folding, retiring and retention."""

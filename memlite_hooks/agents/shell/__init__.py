"""What the shell commands of a turn show, whichever agent ran them."""

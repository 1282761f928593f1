"""Which lessons are given on each cue: a start, a prompt, a file, a command or an error."""

"""How a memory's passages are packed in the index. Line n of its terms belongs to passage n."""

import struct

# Start, length, worth in hundredths, and flags.
PASSAGE = struct.Struct("<IHBB")
IN_PROMPT, CODE, HEADING, NAMES_CODE, REVISES, IN_PART = 1, 2, 4, 8, 16, 32
# Between two passages' terms. Splitting at spaces then keeps it as a token.
BREAK = "\n"
# What a fact has after a relative date.
PINNED_DATE = r" \((?:week of )?\d{4}-\d\d(?:-\d\d)?\)"
# Starts a token that continues a word, in the store's copy of the model.
CONTINUATION = "##"

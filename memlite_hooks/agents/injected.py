"""Keep what memlite has injected from being remembered as if it were new."""


def removed_from(text: str) -> str:
    first, *rest = text.split("<memlite-notes>\n")
    pieces = [first]
    for piece in rest:
        _, closed, after = piece.partition("\n</memlite-notes>")
        pieces.append(after if closed else f"<memlite-notes>\n{piece}")
    return "".join(pieces).strip()

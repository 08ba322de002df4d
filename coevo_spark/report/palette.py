"""Colours."""

INK, GREY, FAINT = "#1c2430", "#66707d", "#e6e9ee"

# Okabe and Ito's set without its yellow and black, then some of Paul Tol's muted set.
_RELATIONS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733"),
)


def colour_of(relation: int) -> str:
    """Past the set's end its colours come again, first paler and then darker."""
    turn, index = divmod(relation, len(_RELATIONS))
    channels = bytes.fromhex(_RELATIONS[index][1:])
    towards = (channels, b"\xff" * 3, b"\x00" * 3)[turn % 3]
    return (
        "#" + bytes((own + other) // 2 for own, other in zip(channels, towards, strict=True)).hex()
    )

"""Operations on 64-bit words."""

_GOLDEN_RATIO = 0x61C8864680B583EB


def pack(high: int, low: int) -> int:
    """One word that sorts as the pair of these non-negative 32-bit numbers does."""
    return high << 32 | low


def pack_sorted(a: int, b: int) -> int:
    return min(a, b) << 32 | max(a, b)


def high_half(word: int) -> int:
    return word >> 32


def low_half(word: int) -> int:
    return word & 0xFFFFFFFF


def scramble(word: int) -> int:
    """A 32-bit hash."""
    return (word * _GOLDEN_RATIO) >> 32 & 0xFFFFFFFF


def count_ones(word: int) -> int:
    """`jit` puts the processor's instruction in place of this body."""
    return (word % 2**64).bit_count()


def lowest_one(word: int) -> int:
    """The position of the lowest set bit. `jit` replaces this body too."""
    return (word & -word).bit_length() - 1

"""Parse plain decimals such as -12.345 with array operations.

Nearly every cell of a matrix is one. Reading the same character of all cells at once takes
about half the time of pandas' general parser.
"""

import numpy as np

_MOST_DIGITS = 19  # what 64 bits hold
_WIDEST = 23
_POWERS = np.array([float(10**power) for power in range(_WIDEST + 1)])
_MISSING = (b"", b"NA", b"NaN", b"nan", b"null")


def parse_decimals(
    text: bytes, decimal: str, exact: bool
) -> tuple[np.ndarray, dict[int, bytes] | None]:
    """Parse cells, one to a line. Returns the values and, by index, the cells left unparsed.

    In place of the latter comes None if they are many. Up to 15 digits the values are correctly
    rounded. Longer numbers may be off in the last bit, or with `exact` are left unparsed.
    """
    data = np.frombuffer(b"".join((b"\n" * _WIDEST, text, b"\n")), np.uint8)
    body = data[_WIDEST:]
    ends = np.flatnonzero(body == ord("\n"))
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    sizes = ends - starts
    lengths = np.minimum(sizes, _WIDEST + 1).astype(np.uint8)
    widest = min(int(lengths.max()), _WIDEST)
    whole: np.ndarray = np.zeros(len(ends), np.uint32 if widest < 10 else np.uint64)
    digits, marks, places, significant = np.zeros((4, len(ends)), np.uint8)
    for back in range(widest, 0, -1):
        character = data[_WIDEST - back :].take(ends, mode="clip") * (lengths >= back)
        digit = character - np.uint8(ord("0"))
        is_digit = (digit < 10).view(np.uint8)
        whole *= is_digit * np.uint8(9) + np.uint8(1)
        whole += digit * is_digit
        digits += is_digit
        places += is_digit * marks
        marks += character == ord(decimal)
        if widest > _MOST_DIGITS:
            significant += is_digit & ((significant > 0) | (digit > 0))
    negative = body.take(starts, mode="clip") == ord("-")
    parsed = (digits + marks + negative == lengths) & (digits > 0) & (marks <= 1)
    parsed &= (significant <= _MOST_DIGITS) & (lengths <= _WIDEST)
    if exact:
        parsed &= digits <= 15
    values = whole.astype(np.float64)
    if places.any():
        values /= _POWERS.take(places, mode="clip")
    if negative.any():
        values *= 1 - 2 * negative.view(np.int8)
    left = np.flatnonzero(~parsed)
    values[left] = np.nan
    for word in _MISSING:
        same = sizes[left] == len(word)
        for back, letter in enumerate(reversed(word), 1):
            same &= data[_WIDEST - back :].take(ends[left]) == letter
        left = left[~same]
    if len(left) > len(ends) // 20:
        return values, None
    return values, {at: text[starts[at] : ends[at]] for at in left.tolist()}

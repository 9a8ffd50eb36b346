"""When text cannot be seen although it is drawn."""

Colour = tuple[float, ...]
"""Red, green and blue, from 0 to 1."""

BLACK: Colour = (0.0, 0.0, 0.0)
WHITE: Colour = (1.0, 1.0, 1.0)
# In points or pixels. Nobody reads text of this size.
_TINY = 2
_LEAST_CONTRAST = 0.04


def is_illegible(size: float | None, colour: Colour | None, background: Colour | None) -> bool:
    """Whether text is tiny, or has the colour of what lies behind it. None stands for what is not known."""
    if size is not None and size <= _TINY:
        return True
    if colour is None or background is None:
        return False
    return all(abs(own - behind) < _LEAST_CONTRAST for own, behind in zip(colour, background, strict=True))


def hex_colour(text: str | None) -> Colour | None:
    """
    >>> hex_colour("#FF0000"), hex_colour("auto")
    ((1.0, 0.0, 0.0), None)
    """
    try:
        red, green, blue = bytes.fromhex((text or "").removeprefix("#"))
    except ValueError:
        return None
    return red / 255, green / 255, blue / 255


def ink(text: str | None) -> int:
    """How much text this is, for `notice_hidden`."""
    return sum(map(len, (text or "").split()))

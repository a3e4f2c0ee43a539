"""What a program drew, in a form that browsers show."""

import io
from functools import lru_cache

from msgspec import Struct

from bendbook.model.checksums import digest_of
from bendbook.model.problems import BookError

MAX_PIXELS = 50_000_000

_SHOWN_AS_THEY_ARE = {"PNG": "png", "JPEG": "jpg", "GIF": "gif", "WEBP": "webp"}
_CONVERTED = ("PPM", "BMP")  # to Pillow, PGM and PBM are PPM too
_SVG = "{http://www.w3.org/2000/svg}svg"


class Picture(Struct, frozen=True):
    uri: str  # relative to the site's root
    data: bytes
    size: tuple[int, int] | None = None


@lru_cache(maxsize=64)
def picture_of(data: bytes) -> Picture:
    """The message of a `BookError` ends a sentence that begins with the file's name."""
    stem = f"bendbook/images/{digest_of(data).removeprefix('sha256:')}"
    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        _check_svg(data)
        return Picture(f"{stem}.svg", data)

    from PIL import Image, UnidentifiedImageError  # loading it would slow every build

    try:
        image = Image.open(io.BytesIO(data), formats=[*_SHOWN_AS_THEY_ARE, *_CONVERTED])
        if image.width * image.height > MAX_PIXELS:
            raise BookError(f"has more than the limit of {MAX_PIXELS:,} pixels")
        image.load()
    except UnidentifiedImageError as error:
        raise BookError("is not a picture in SVG, PNG, JPEG, GIF, WebP, PPM, PGM, PBM or BMP") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BookError(f"is a damaged picture: {error}") from error
    if image.format in _SHOWN_AS_THEY_ARE:
        return Picture(f"{stem}.{_SHOWN_AS_THEY_ARE[image.format]}", data, image.size)
    mode = {"I": "I;16", "F": "L"}.get(image.mode, image.mode)  # PNG has neither
    image.convert(mode).save(png := io.BytesIO(), "PNG")
    return Picture(f"{stem}.png", png.getvalue(), image.size)


def _check_svg(data: bytes) -> None:
    from xml.etree import ElementTree

    try:
        tag = ElementTree.fromstring(data).tag
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise BookError(f"is not well-formed SVG: {error}") from error
    if tag != _SVG:
        raise BookError('must start with `<svg xmlns="http://www.w3.org/2000/svg"`, or no browser shows it')

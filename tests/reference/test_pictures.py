"""Pictures load with the samples that were written, or that Pillow reads."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from files import assert_cuts_are_reported, assert_exports, assert_loads, errors_in, info

RANDOM = np.random.default_rng(0)
PHOTO = Image.fromarray(RANDOM.integers(0, 256, (5, 7, 3), "u1")).resize((45, 29))
# The first row and column of each pass of an interlaced PNG, and their steps.
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]


def png_of(samples, bits, is_interlaced=False, size=None, **chunks):
    """Pillow writes neither interlaced files nor colours of 16 bits."""

    def row_of(row):
        unpacked = np.unpackbits(row.astype(">u2").ravel().view("u1")).reshape(-1, 16)
        return b"\0" + np.packbits(unpacked[:, -bits:]).tobytes()

    height, width, channels = samples.shape
    passes = [samples[y::down, x::across] for y, x, down, across in ADAM7] if is_interlaced else [samples]
    header = struct.pack(">IIBBBBB", *(size or (width, height)), bits, [0, 4, 2, 6][channels - 1], 0, 0, is_interlaced)
    pixels = zlib.compress(b"".join(row_of(row) for each in passes for row in each))
    content = b"\x89PNG\r\n\x1a\n"
    for name, data in {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}.items():
        named = name.encode() + data
        content += struct.pack(">I", len(data)) + named + struct.pack(">I", zlib.crc32(named))
    return content


def note_on(program, name):
    return info(program, name)[1]["p"].get("assumption", "")


@pytest.mark.parametrize("is_interlaced", [False, True])
@pytest.mark.parametrize(
    ("bits", "channels"), [(1, 1), (2, 1), (4, 1), *((b, c) for b in (8, 16) for c in (1, 2, 3, 4))]
)
def test_png_keeps_its_samples_and_applies_no_gamma(program, bits, channels, is_interlaced):
    samples = RANDOM.integers(0, 2**bits, (11, 13, channels), "u2" if bits == 16 else "u1")
    (program.folder / "p.png").write_bytes(png_of(samples, bits, is_interlaced, gAMA=struct.pack(">I", 20000)))
    assert_loads(program, "p.png", {"p": samples.squeeze() * (255 // (2**bits - 1) if bits < 8 else 1)})


@pytest.mark.parametrize(
    ("mode", "options", "expanded"),
    [
        ("P", {}, "RGB"),
        ("P", {"transparency": bytes([0, 128])}, "RGBA"),
        ("L", {"transparency": PHOTO.convert("L").getpixel((0, 0))}, "LA"),
        ("RGB", {"transparency": PHOTO.getpixel((0, 0))}, "RGBA"),
        ("RGB", {"save_all": True, "append_images": [PHOTO.rotate(90)]}, "RGB"),
    ],
)
def test_png_palettes_transparency_and_animation(program, mode, options, expanded):
    PHOTO.convert(mode).save(program.folder / "p.png", **options)
    assert_loads(program, "p.png", {"p": np.asarray(Image.open(program.folder / "p.png").convert(expanded))})
    assert bool(note_on(program, "p.png")) == (mode != "P")


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0, "restart_marker_rows": 1}])
def test_jpeg(program, mode, options):
    PHOTO.convert(mode).save(program.folder / "p.jpg", **options)
    with (program.folder / "p.jpg").open("ab") as file:
        file.write(b"what cameras append")
    assert info(program, "p.jpg")[0] == 0
    assert_loads(program, "p.jpg", {"p": np.asarray(Image.open(program.folder / "p.jpg"))})


@pytest.mark.parametrize("name", ["p.png", "p.jpg"])
@pytest.mark.parametrize("order", "<>")
def test_the_orientation_is_noted_and_not_applied(program, name, order):
    exif = Image.Exif()
    exif.endian = order
    exif.update({0x10F: "maker", 0x112: 6})
    PHOTO.save(program.folder / name, exif=exif)
    assert "orientation, which is 6" in note_on(program, name)
    assert_exports(program, name, {"p": np.asarray(Image.open(program.folder / name))})


@pytest.mark.parametrize(("name", "options"), [("p.png", {}), ("p.jpg", {}), ("p.jpg", {"progressive": True})])
def test_no_pixels_are_made_up(program, name, options):
    PHOTO.resize((90, 60)).save(program.folder / name, **options)
    assert_cuts_are_reported(program, name)
    content = (program.folder / name).read_bytes()
    ending = content[-12:] if name == "p.png" else content[-2:]
    for damaged in (content[:-100], content[:-100] + ending):
        (program.folder / name).write_bytes(damaged)
        status, members, _ = info(program, name, "--stats")
        assert (status, members["p"]["shape"], list(errors_in(members))) == (2, [60, 90, 3], ["p"])


def test_limits(program):
    for side, cause in [(2**24, "limit"), (2**31 - 1, "pixels on a side")]:
        (program.folder / "p.png").write_bytes(png_of(np.zeros((1, 1, 3)), 8, size=(side, side)))
        status, members, message = info(program, "p.png", "--stats")
        assert (status, cause in message + str(members)) == (2, True)

"""The lab against NumPy, SciPy, colour-science, networkx and stim."""

import itertools
import json
import random
import struct
import zlib

import networkx as nx
import numpy as np
import pytest
import stim
from PIL import Image
from scipy import signal
from scipy.io import wavfile


def lab(box, *args):
    return box.json("lab", *args, status=None)


@pytest.mark.parametrize(
    ("kind", "scale", "channels"), [("int16", 2**15, 1), ("int32", 2**31, 2), ("float32", 1, 3)]
)
def test_sound(box, kind, scale, channels):
    noise = np.random.default_rng(1).normal(0, 0.05, (50_000, channels))
    samples = ((noise + 0.4 * np.sin(np.arange(50_000) * 0.3)[:, None]) * scale).astype(kind)
    wavfile.write(box.project / "a.wav", 44100, samples)
    hertz, power = signal.welch(samples.mean(1) / scale, 44100, nperseg=4096, detrend=False)
    result = lab(box, "measure", "audio", "a.wav")
    expected = [hertz[power.argmax()], (hertz * power).sum() / power.sum(), np.sqrt(power.sum() * hertz[1])]
    assert [result[name] for name in ("peak_hz", "centroid_hz", "rms")] == pytest.approx(expected, rel=1e-4)


def test_images(box):
    frames = np.random.default_rng(2).integers(0, 256, (2, 30, 70, 3), dtype=np.uint8)
    for number, frame in enumerate(frames):
        Image.fromarray(frame).save(box.project / f"{number}.png")
    first, second = (np.asarray(Image.fromarray(frame).convert("L")).astype(int) for frame in frames)
    histogram = lab(box, "measure", "histogram", "0.png")
    assert histogram["bins"] == np.histogram(first, 16, (0, 256))[0].tolist()
    assert histogram["mean_luminance"] == pytest.approx(first.mean())
    flicker = lab(box, "measure", "flicker", "0.png", "1.png")
    assert (flicker["mean_delta"], flicker["above_threshold_ratio"]) == pytest.approx(
        (abs(first - second).mean(), (abs(first - second) > 8).mean())
    )
    power = (abs(np.fft.rfft(first[:, :64] * signal.get_window("hann", 64))) ** 2).mean(0)
    dither = lab(box, "measure", "dither", "0.png")
    assert dither["high_frequency_share"] == pytest.approx(power[16:].sum() / power[2:].sum(), rel=1e-4)
    assert dither["horizontal_transition_count"] == (abs(np.diff(first)) >= 16).sum()


def test_the_published_dither_and_a_pixel_sort(box):
    Image.fromarray(np.uint8([[0, 64, 128, 192], [255, 100, 150, 140]])).save(box.project / "a.png")
    for kernel, expected in (
        ("dither", [0, 85, 85, 170, 255, 85, 170, 170]),
        ("pixel-sort", [0, 64, 128, 192, 255, 100, 140, 150]),
    ):
        box.telos("lab", "render", kernel, "a.png", "--picture", "b.png")
        assert np.asarray(Image.open(box.project / "b.png").convert("L")).ravel().tolist() == expected


@pytest.mark.filterwarnings("ignore")
def test_colour_and_percentiles(box):
    import colour

    chance = np.random.default_rng(3)
    shown = chance.integers(0, 256, (40, 3))
    target = colour.XYZ_to_Lab(colour.sRGB_to_XYZ(shown / 255))
    measured = target + chance.normal(0, 2, target.shape)
    rows = "".join(
        ";".join(f"{value}".replace(".", ",") for value in [*rgb, *own]) + "\r\n"
        for rgb, own in zip(shown, measured, strict=True)
    )
    box.write(
        {
            "p.csv": "Patches\r\n\r\nRed;Green;Blue;L;a;b\r\n" + rows,
            "f.json": json.dumps(measured[:, 0].tolist()),
        }
    )
    result, differences = lab(box, "measure", "calibration", "p.csv"), colour.delta_E(target, measured)
    assert (result["mean_delta_e"], result["max_delta_e"]) == pytest.approx(
        (differences.mean(), differences.max()), abs=0.02
    )
    assert lab(box, "measure", "frame-budget", "f.json")["p95_frame_ms"] == np.percentile(
        measured[:, 0], 95, method="inverted_cdf"
    )


def test_adjustment_sets_on_random_graphs(box):
    chance, several = random.Random(4), 0
    for _ in range(60):
        graph = nx.DiGraph(pair for pair in itertools.combinations("abcdefghi", 2) if chance.random() < 0.33)
        exposure, outcome = chance.choice("def"), chance.choice("hi")
        graph.add_edge(exposure, outcome)
        hidden = chance.choice("abc")
        edges = "; ".join(f'"{a}" -> {b} [label="latent"]' for a, b in graph.edges)
        box.write({"g.dot": f"digraph G {{ rankdir=LR; node [shape=box]; {edges}\n{hidden} [latent] }}"})
        back_doors = nx.restricted_view(graph, [], list(graph.out_edges(exposure)))
        allowed = sorted(set(graph) - nx.descendants(graph, exposure) - {exposure, hidden})
        subsets = (
            set(names) for size in range(len(allowed) + 1) for names in itertools.combinations(allowed, size)
        )
        valid = [names for names in subsets if nx.is_d_separator(back_doors, exposure, outcome, names)]
        minimal = [sorted(names) for names in valid if not any(other < names for other in valid)]
        ask = ["causal", "g.dot", "--exposure", exposure, "--outcome", outcome]
        assert lab(box, *ask)["minimal_sets"] == minimal
        some = {name for name in allowed if chance.random() < 0.6}
        assert lab(box, *ask, "--adjust", ",".join(some))["valid"] == (some in valid)
        several += len(minimal) > 1
    assert several > 3


def surface_code(side):
    for row, column in itertools.product(range(-1, side), repeat=2):
        letter = "XZ"[(row + column) % 2]
        corners = [
            r * side + c
            for r in (row, row + 1)
            for c in (column, column + 1)
            if 0 <= r < side and 0 <= c < side
        ]
        if len(corners) == 4 or (len(corners) == 2 and (row in (-1, side - 1)) == (letter == "X")):
            yield "".join(letter if qubit in corners else "I" for qubit in range(side * side))


SHOR = ["I" * n + "ZZ" + "I" * (7 - n) for n in (0, 1, 3, 4, 6, 7)] + ["XXXXXXIII", "IIIXXXXXX"]
CODES = {
    (5, 1, 3): ["XZZXI", "IXZZX", "XIXZZ", "ZXIXZ", "ZZXIX"],
    (7, 1, 3): [row.replace("P", letter) for letter in "XZ" for row in ("IIIPPPP", "IPPIIPP", "PIPIPIP")],
    (9, 1, 3): SHOR,
    (4, 2, 2): ["XXXX", "ZZZZ", "YYYY"],
    (3, 1, 1): ["ZZI", "IZZ"],
    **{(side * side, 1, side): list(surface_code(side)) for side in (3, 4, 5, 7)},
}


@pytest.mark.parametrize("known", [*CODES], ids=str)
def test_codes(box, known):
    box.write({"code.txt": "\n".join(CODES[known])})
    result = lab(box, "quantum", "code.txt")
    assert (result["n"], result["k"], result["distance"]) == known
    independent = [stim.PauliString(line) for line in CODES[known][: known[0] - known[1]]]
    for name, bits in result["syndromes"].items():
        assert bits == "".join("10"[stim.PauliString(name).commutes(generator)] for generator in independent)


@pytest.mark.parametrize("lines", ["XI\nZI", "XXI\nZZI\nYYI"])
def test_stabilizers_that_contradict_each_other(box, lines):
    with pytest.raises(ValueError):
        stim.Tableau.from_stabilizers(
            [*map(stim.PauliString, lines.split())], allow_redundant=True, allow_underconstrained=True
        )
    box.write({"code.txt": lines})
    assert lab(box, "quantum", "code.txt")["verdict"] == "DRIFT"


def test_a_system_that_is_not_symmetric(box):
    matrix = np.random.default_rng(5).normal(size=(6, 6)) + 5 * np.eye(6)
    box.write({"s.json": json.dumps({"A": matrix.tolist(), "b": [1] * 6})})
    result = lab(box, "sample", "s.json")
    assert result["verdict"] == "MATCH" and result["exact"] == pytest.approx(
        np.linalg.solve(matrix, np.ones(6))
    )


def png(rows, colour_type, filters, extra=b""):
    """A PNG whose rows take these filters in turn, from an array of rows, pixels and channels."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    padded = np.pad(rows.astype(int), ((1, 0), (1, 0), (0, 0)))
    left, above, corner = padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]
    nearest = np.argmin([abs(left + above - corner - near) for near in (left, above, corner)], 0)
    guesses = [0 * left, left, above, (left + above) // 2, np.choose(nearest, [left, above, corner])]
    data = b"".join(
        bytes([kind]) + (row - guesses[kind % 5][y]).astype(np.uint8).tobytes()
        for y, (row, kind) in enumerate(zip(rows, itertools.cycle(filters)))
    )
    header = struct.pack(">IIBBBBB", rows.shape[1], len(rows), 8, colour_type, 0, 0, 0)
    packed = zlib.compress(data)
    parts = chunk(b"IDAT", packed[:9]) + chunk(b"IDAT", packed[9:])
    gamma = chunk(b"gAMA", extra) if extra else b""
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + gamma + parts + chunk(b"IEND", b"")


def grey_levels(box, content):
    box.write({"a.png": content})
    return lab(box, "measure", "histogram", "a.png", "--bins", "256")["bins"]


@pytest.mark.parametrize(("colour_type", "channels"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_every_png_filter(box, colour_type, channels):
    rows = np.random.default_rng(3).integers(0, 256, (23, 37, channels), dtype=np.uint8)
    for filters in ([4, 3, 2, 1, 0], [3, 4], [2, 1]):
        levels = grey_levels(box, png(rows, colour_type, filters))
        assert levels == Image.open(box.project / "a.png").convert("L").histogram()


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_a_transparent_colour_leaves_the_grey_levels(box, mode):
    rows = np.random.default_rng(5).integers(0, 256, (9, 13, 3), dtype=np.uint8)
    image = Image.fromarray(rows).convert(mode)
    image.save(box.project / "b.png", transparency=image.getpixel((0, 0)))
    assert grey_levels(box, (box.project / "b.png").read_bytes()) == image.convert("L").histogram()


def test_unusual_and_damaged_pngs(box):
    rows = np.full((4, 4, 3), 55, np.uint8)
    assert grey_levels(box, png(rows, 2, [1], struct.pack(">I", 45455))).index(16) == 55
    assert grey_levels(box, png(rows, 2, [1], struct.pack(">I", 100000))).index(16) in range(126, 130)
    Image.fromarray(rows).quantize().save(box.project / "palette.png")
    assert grey_levels(box, (box.project / "palette.png").read_bytes()).index(16) == 55
    whole = png(rows, 2, [1])
    for damaged in (png(rows, 2, [5]), whole[:-30], whole[:45] + b"?" + whole[46:]):
        box.write({"a.png": damaged})
        assert "not a readable PNG" in box.telos("lab", "measure", "histogram", "a.png", status=2).stderr


def test_lights_reach_the_cells_that_a_full_search_finds(box):
    x, y, z, radius = (np.random.default_rng(4).uniform(-0.2, 1.2, (4, 60)) * [[1], [1], [1], [0.3]]).tolist()
    lights = [
        dict(zip(("x", "y", "z", "radius"), one, strict=True)) for one in zip(x, y, z, radius, strict=True)
    ]
    box.write({"l.json": json.dumps({"lights": lights, "grid": {"columns": 9, "rows": 9, "slices": 9}})})
    slices, rows, columns = (np.indices((9, 9, 9))[..., None] + 0.5) / 9
    flat = np.hypot(columns - x, rows - y)
    reached = np.hypot(flat, slices - z) <= np.add(radius, 3**0.5 / 18)
    assert lab(box, "render", "lights", "l.json")["counts"] == reached.sum(-1).ravel().tolist()
    clusters = lab(box, "measure", "clusters", "l.json", "--bins", "9")
    assert clusters["mean_lights_per_cluster"] == pytest.approx((flat[0] <= radius).sum(-1).mean())

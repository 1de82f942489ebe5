import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import crispgraph as cg
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ANIMATION
from crispgraph.core.writing import write_atomically
from crispgraph.report.bouts import ethogram
from crispgraph.report.fonts import typeset
from crispgraph.report.mesh_colours import NO_COUNTERPART, QUALITY_SCALE, quality_colours
from crispgraph.report.mesh_images import HEIGHT, LIGHT, WIDTH, mesh_image
from crispgraph.report.meshes import parts_figure
from crispgraph.report.names import wrapped
from crispgraph.report.repetitions import repetitions_figure
from crispgraph.report.saving import encoded_animation, save_figure
from crispgraph.shapes.matching.quality import Correspondence
from crispgraph.skeleton.data.dataset import Span
from crispgraph.skeleton.segmenting.segmentation import Segmentation
from tests.report.made_up import ARABIC, LONG

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
HALVES = np.array([[0, 1, 2], [0, 2, 3]])
LONG_NAMES = [f"{number}{LONG}$_$" for number in range(8)]


def bouts_plot():
    spans = [Span(name, 2 * n, 2 * n + 1) for n, name in enumerate(LONG_NAMES)]
    return ethogram([2 * LONG], [Segmentation([], spans, np.arange(20.0))])


def repetitions_plot():
    swing = np.sin(np.arange(270) * np.pi / 30) ** 2
    frames = SQUARE + swing[:, None, None] * np.eye(4, 3)
    found = zip(cg.find_repetitions(frames), LONG_NAMES, strict=False)
    named = [replace(one, label=name) for one, name in found]
    return repetitions_figure([(2 * LONG, frames, named)], "abcd")


def parts_plot():
    return parts_figure(cg.Mesh(SQUARE, HALVES), LONG_NAMES, np.arange(4))


@pytest.mark.parametrize("plot", [bouts_plot, repetitions_plot, parts_plot])
def test_long_names_are_drawn_whole_and_within_the_picture(plot):
    figure = plot()
    figure.draw_without_rendering()
    texts = figure.findobj(Text)
    written = "".join(one.get_text() for one in texts).replace("\n", "")
    assert all(name in written for name in LONG_NAMES)
    corners = np.array([t.get_window_extent().get_points() for t in texts if "_" in t.get_text()])
    assert corners.min() >= 0 and (corners <= figure.bbox.size).all()


def test_wide_letters_count_twice_and_arabic_is_set_apart():
    assert wrapped("一二三四五", 6) == "一二三\n四五"
    assert wrapped(f"{ARABIC}/1.npy", 40) == f"\u200e{ARABIC}\u200e/1.npy"


def test_an_installed_font_supplies_what_the_default_lacks(monkeypatch):
    stix = font_manager.findfont("STIXGeneral")  # comes with Matplotlib, and has the kana "no"
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [stix, __file__])
    figure = Figure()
    text = figure.suptitle("aの")
    typeset(figure)
    assert text.get_fontfamily() == ["sans-serif", "STIXGeneral"]
    figure.suptitle("手")
    with pytest.warns(UserWarning, match="No installed font has 手"):
        typeset(figure)


@pytest.mark.parametrize("name", ["p.png", "p.svg", "p.pdf"])
def test_our_plots_are_replaced_and_a_users_own_are_kept(tmp_path, name):
    figure, path = Figure(figsize=(1, 1)), tmp_path / name
    figure.suptitle("crispgraph")
    save_figure(figure, path)
    save_figure(figure, path)
    figure.savefig(path)
    theirs = path.read_bytes()
    with pytest.raises(InputError, match="not a plot from crispgraph"):
        save_figure(figure, path)
    assert path.read_bytes() == theirs


def test_our_animations_are_replaced_and_a_users_own_are_kept(tmp_path):
    images, path = [Image.new("RGB", (4, 4), ink) for ink in ("red", "blue")], tmp_path / "a.gif"
    ours = encoded_animation(images, 50)
    write_atomically(path, ours, ANIMATION)
    write_atomically(path, ours, ANIMATION)
    assert Image.open(io.BytesIO(ours)).info["duration"] == 50
    images[0].save(path, save_all=True, append_images=images[1:], loop=0)
    with pytest.raises(InputError, match="not an animation from crispgraph"):
        write_atomically(path, ours, ANIMATION)


def test_the_nearer_surface_hides_the_farther_and_y_points_up():
    near = SQUARE * [1, 0.5, 1] + [0, 0.5, 1]
    mesh = cg.Mesh(np.r_[near, SQUARE], np.r_[HALVES, HALVES + 4])
    colours = np.repeat([[200, 0, 0], [0, 0, 200]], 4, axis=0)
    image, lit = mesh_image(mesh, mesh.vertices, colours), int(200 * (0.55 + 0.45 * LIGHT[2]))
    seen = [image.getpixel((WIDTH // 2, HEIGHT * part // 3)) for part in range(3)]
    assert seen == [(255, 255, 255), (lit, 0, 0), (0, 0, lit)]


def test_quality_is_coloured_along_the_scale():
    found = Correspondence(np.arange(3), 1, np.array([0, 1, 0]), np.array([1, 1, 0], bool), "model")
    expected = [QUALITY_SCALE[0], QUALITY_SCALE[-1], NO_COUNTERPART]
    np.testing.assert_array_equal(quality_colours(found), expected)

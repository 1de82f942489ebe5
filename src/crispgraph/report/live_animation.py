"""An animation of a stream at work: the skeleton, what is going on, and the events so far."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from crispgraph.report.palette import BLUE, GREY, ORANGE
from crispgraph.report.poses import Bones, in_pixels, seen_bones, seen_joints, upright_view
from crispgraph.report.saving import encoded_animation
from crispgraph.skeleton.live.stream import Current, Event, Stream

WIDTH, HEIGHT, STAGE = 560, 230, 330
"""In pixels. The skeleton moves on the stage, and the text stands to its right."""
FRAMES_A_PICTURE = 2
LAST_EVENTS = 3
_LEFT, _RIGHT = STAGE + 16, WIDTH - 16
_PANEL = "#f2f5f8"
_TREMBLE = 5  # pixels
_FINENESS = 2  # Pillow's lines are jagged, so they are drawn larger and shrunk


class Moment(NamedTuple):
    """What a stream has said by the time that it has taken one frame."""

    current: Current
    events: tuple[Event, ...]


def moments_of(stream: Stream, frames: np.ndarray) -> Iterator[Moment]:
    events: tuple[Event, ...] = ()
    for frame in frames:
        events += tuple(stream.push(frame))
        yield Moment(stream.current(), events)


def live_animation(stream: Stream, frames: np.ndarray, frame_rate: float) -> bytes:
    """A GIF of these frames as they are pushed, in real time. Its font has Latin letters only."""
    poses = in_pixels(upright_view(frames, stream.layout), STAGE, HEIGHT, margin=14)
    shown = list(zip(poses, moments_of(stream, frames), strict=True))[::FRAMES_A_PICTURE]
    images, drawn = [], poses[0]
    for pose, moment in shown:
        # Redrawing the tremble of a resting skeleton would take half of the file.
        if not np.allclose(pose, drawn, rtol=0, atol=_TREMBLE, equal_nan=True):
            drawn = pose
        image = Image.new("RGB", (WIDTH, HEIGHT), _PANEL)
        is_active = moment.current.label is not None
        image.paste(_stage(drawn, stream.layout.bones, BLUE if is_active else GREY))
        _draw_panel(ImageDraw.Draw(image), moment)
        images.append(image.quantize(palette=_few_colours(), dither=Image.Dither.NONE))
    # A GIF counts in hundredths of a second.
    return encoded_animation(images, 10 * round(100 * FRAMES_A_PICTURE / frame_rate))


def _stage(pose: np.ndarray, bones: Bones, colour: str) -> Image.Image:
    image = Image.new("RGB", (_FINENESS * STAGE, _FINENESS * HEIGHT), "white")
    pen, points = ImageDraw.Draw(image), _FINENESS * pose
    for bone in points[seen_bones(pose, bones)]:
        pen.line(bone.ravel().tolist(), colour, 3 * _FINENESS)
    for joint in points[seen_joints(pose)]:
        pen.circle(joint.tolist(), 3 * _FINENESS, colour)
    return image.reduce(_FINENESS)


def _draw_panel(pen: ImageDraw.ImageDraw, moment: Moment) -> None:
    now, events = moment
    pen.text((_LEFT, 14), "stream.current()", GREY, _font(15))
    pen.rectangle((_LEFT, 76, _RIGHT, 81), "white")
    if now.label is None:
        pen.text((_LEFT, 36), "nothing", GREY, _font(28))
    else:
        pen.text((_LEFT, 36), str(now.label), BLUE, _font(28))
        pen.rectangle((_LEFT, 76, _LEFT + now.confidence * (_RIGHT - _LEFT), 81), BLUE)
    pen.text((_LEFT, 108), "events from stream.push()", GREY, _font(15))
    for row, event in enumerate(events[-LAST_EVENTS:]):
        colour, top = ORANGE if event is events[-1] else GREY, 134 + 28 * row
        pen.text((_LEFT, top), str(event.label), colour, _font(20))
        pen.text((_RIGHT, top), f"{event.confidence:.0%}", colour, _font(20), anchor="ra")


@cache
def _font(size: int) -> ImageFont.ImageFont | ImageFont.FreeTypeFont:
    return ImageFont.load_default(size)


@cache
def _few_colours() -> Image.Image:
    """Three tints of each ink, which smooth the edges and keep the file small."""
    inks = np.array([ImageColor.getrgb(ink) for ink in (BLUE, GREY, ORANGE)])
    tints = np.concatenate([255 - (255 - inks) * thirds // 3 for thirds in (3, 2, 1)])
    image = Image.new("P", (1, 1))
    image.putpalette([255, 255, 255, *ImageColor.getrgb(_PANEL), *tints.flat])
    return image

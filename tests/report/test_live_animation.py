import io

import numpy as np
from PIL import Image, ImageColor, ImageSequence

from crispgraph.report.live_animation import FRAMES_A_PICTURE, STAGE, live_animation
from crispgraph.report.palette import BLUE, ORANGE
from crispgraph.skeleton.data.synthetic import synthetic_session


def shows(pixels, colour):
    return bool((pixels == ImageColor.getrgb(colour)).all(axis=-1).any())


def test_each_picture_shows_what_the_stream_had_said_by_then(trained):
    frames, model = synthetic_session(["circle"], seed=5)[0], trained.recognizer_
    stream, said, has_fired = model.stream(), [], False
    for frame in frames:
        has_fired |= bool(stream.push(frame))
        said.append((stream.current().label is not None, has_fired))
    assert {(False, False), (True, False), (False, True)} <= set(said)

    with Image.open(io.BytesIO(live_animation(model.stream(), frames, 30))) as movie:
        pictures = [
            np.array(one.convert("RGB"))
            for one in ImageSequence.Iterator(movie)
            for _ in range(one.info["duration"] // 70)  # equal pictures are stored once
        ]
    panels = [picture[:, STAGE:] for picture in pictures]
    assert [(shows(one, BLUE), shows(one, ORANGE)) for one in panels] == said[::FRAMES_A_PICTURE]
    assert (pictures[0][:, :STAGE] != pictures[len(pictures) // 2][:, :STAGE]).any()

"""Videos, which are tracked as they are read."""

import numpy as np

from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.tracking.tracker import track_video


def read(file: File) -> list[Raw]:
    options, expect, log = file.reading
    tracking = options.tracking(expect)
    if not options.tracker:
        note = f"Videos are read with --tracker {tracking.tracker}"
        log.note_once(note, file.path)
    clip = track_video(file.path, tracking, options.weights, file.progress)
    values = np.asarray(clip).reshape(len(clip), tracking.layout.people, -1, 3)
    person = tracking.layout.one_person()
    return [Raw(file.path, values, person, times=clip.times, tracking=tracking)]

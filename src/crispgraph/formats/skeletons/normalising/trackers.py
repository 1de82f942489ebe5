"""The tracker that made the recordings joins the options, which a model remembers."""

from collections import Counter
from dataclasses import replace

from crispgraph.formats.skeletons.files.raw import Raw
from crispgraph.formats.skeletons.options import Reading


def with_tracking(raws: list[Raw], reading: Reading) -> Reading:
    counts = Counter(raw.tracking for raw in raws if raw.tracking)
    if not counts or reading.expect:
        return reading
    usual = counts.most_common(1)[0][0]
    if len(counts) > 1:
        reading.log.notes.append(
            f"The recordings were tracked in {len(counts)} ways, most by `{usual.stamp}`."
        )
    options = replace(reading.options, tracker=usual.tracker, track_fps=usual.track_fps)
    return reading._replace(options=options)

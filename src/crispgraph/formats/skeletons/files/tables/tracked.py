"""The tables that `track` and `record` write, which tell how they were made."""

from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.tables import clips
from crispgraph.tracking.settings import STAMP_BYTES, stamped_tracking


def read(file: File) -> list[Raw] | None:
    if (tracking := stamped_tracking(file.head[:STAMP_BYTES])) is None:
        return None
    return [raw._replace(tracking=tracking) for raw in clips.read(file)]

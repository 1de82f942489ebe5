"""What the words in the names of files and folders stand for."""

import os
import re

from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.known_formats import SUFFIXES
from crispgraph.tracking.settings import is_video

SUBJECT = re.compile(
    r"(subject|subj|sub|participant|person|user|signer|actor|s|p)[-_ ]?\d+"
    r"|(subject|participant|signer)[-_ ].+",
    re.IGNORECASE,
)
SESSION = re.compile(r"(session|day|take|trial|batch|cam|camera)[-_ ]?\d+", re.IGNORECASE)
WRAPPER = re.compile(
    r"(mp_)?data(sets?)?|recordings|clips|raw|keypoints|landmarks|skeletons", re.IGNORECASE
)
FILLERS = {
    "raw", "seq", "clip", "take", "sample", "recording", "rec", "trial", "rep", "copy", "frame",
    "keypoints", "landmarks",
}  # fmt: skip


def stem_of(source: str) -> str:
    path = file_of(source)
    has_suffix = path.lower().endswith(SUFFIXES) or is_video(path)
    return split_name(path)[0] if has_suffix else os.path.basename(path)


def telling_words(name: str) -> list[str]:
    """The words of a name, without numbers, subjects and fillers."""
    words = (re.sub(r"\d+$", "", w) for w in re.split(r"[\W_]+", name) if not SUBJECT.fullmatch(w))
    return [word for word in words if word and word.lower() not in FILLERS]


def file_of(source: str) -> str:
    """Without the part that names one of a file's clips, as in all.csv:row@7."""
    return re.sub(r"(\.\w+):.*", r"\1", source)


def label_from_name(source: str) -> str:
    """`wave` for wave_03.csv or raw_wave_1627646273.npy; the folder's name for clip7.npy."""
    label = "_".join(telling_words(stem_of(source)))
    return label or os.path.basename(os.path.dirname(os.path.abspath(file_of(source))))

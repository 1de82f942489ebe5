"""The steps that every way of reading shares: read the files, then make the clips alike."""

import os

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.formats.skeletons.fitting import fit_takes
from crispgraph.formats.skeletons.folders import files_of_clip
from crispgraph.formats.skeletons.options import Expectation, ReadOptions
from crispgraph.formats.skeletons.readers import read_entries
from crispgraph.formats.skeletons.shaping import Shaper
from crispgraph.formats.skeletons.take import Entry, Log, Take
from crispgraph.skeleton.body.layout import Layout


class Loading:
    """One reading of some paths. `layout` is known after `load`."""

    layout: Layout

    def __init__(self, options: ReadOptions, expect: Expectation | None) -> None:
        self.options, self.expect = options, expect
        self.log = Log()

    def labelled_entries(self, path: str) -> list[Entry]:
        from crispgraph.formats.skeletons.listing import Listing

        return Listing(self.options, self.log).labelled_entries(path)

    def unlabelled_entries(self, path: str) -> list[Entry]:
        if not os.path.isdir(path):
            return [Entry(files_of_clip(path))]
        # Imported late, so that predicting a single file does not wait for it.
        from crispgraph.formats.skeletons.listing import Listing

        return Listing(self.options, self.log).unlabelled_entries(path)

    # A number that overflows becomes infinite, and is then refused by its file's name.
    @np.errstate(over="ignore", invalid="ignore")
    def load(
        self, entries: list[Entry], progress: Progress | None = None, whole: bool = False
    ) -> list[Take]:
        """The entries' clips. Call `finish` once nothing more can go wrong with them."""
        takes = read_entries(
            entries, self.options, self.log, progress, whole, self.expect is not None
        )
        shaper = Shaper(self.options, self.expect, self.log)
        takes = shaper.shape(takes)
        self.options = shaper.options
        if not takes:
            self.finish(takes)
        takes, self.layout = fit_takes(takes, self.options, self.expect, self.log)
        if fps := self.options.fps:
            for take in (take for take in takes if take.times is None):
                numbers = take.frame_numbers
                take.times = (np.arange(len(take.values)) if numbers is None else numbers) / fps
        return takes

    def finish(self, takes: list[Take]) -> None:
        self.log.settle(self.options.skip_broken and bool(takes))
        if not takes:
            raise InputError(" ".join(["There are no clips to read.", *self.log.notes]))

"""Small good recordings, in every format and arrangement."""

import io
import json
import pickle
import tempfile
import warnings
from pathlib import Path

import c3d
import h5py
import numpy as np
import pandas as pd
from scipy.io import savemat

import crispgraph as cg
from crispgraph.formats.skeletons.write import write_store
from tests.damaged.sample import Sample, npy, single, table
from tests.formats.skeletons import test_exports as exports

HAND = (np.random.default_rng(0).random((21, 3)) + np.linspace(1, 2, 6)[:, None, None]).round(3)
ROWS = HAND.reshape(6, -1).tolist()
AXES = [f"{axis}{joint}" for joint in range(21) for axis in "xyz"]
WIDE = table([["frame", "time", *AXES], *([i, i / 25, *row] for i, row in enumerate(ROWS))])
LONG = pd.DataFrame(
    [[frame, "Left", joint, *HAND[frame, joint], 0.9] for frame, joint in np.ndindex(3, 21)],
    columns=["frame", "hand", "landmark", "x", "y", "z", "visibility"],
)
BVH = (
    "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 2 Xposition Zrotation\nJOINT b\n{\nOFFSET 1 0 0\n"
    "CHANNELS 1 Yrotation\nEnd Site\n{\nOFFSET 1 0 0\n}\n}\n}\n"
    "MOTION\nFrames: 2\nFrame Time: 0.1\n1 20 30\n2 25 35\n"
)
TRC = (
    "PathFileType\t4\t(X/Y/Z)\tc.trc\nDataRate\tNumFrames\tUnits\n50\t2\tm\n"
    "Frame#\tTime\tToe\t\t\tHeel\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n"
    "1\t0\t1\t2\t3\t4\t5\t6\n2\t0.02\t\t\t\t4\t5\t6\n"
)
DEEPLABCUT = "scorer,s,s,s,s\nbodyparts,a,a,b,b\ncoords,x,y,x,y\n" + table(
    [i, *row[:4]] for i, row in enumerate(ROWS)
)


def _read_clip(path, **options):
    clip = cg.read_clip(path, **options)
    assert clip.ndim == 3
    assert not np.isinf(clip).any()


def _read_dataset(path):
    data = cg.read_dataset(path)
    assert len(data.clips) == len(data.labels) > 0
    assert not any(np.isinf(clip).any() for clip in data.clips)


def _clip(name, content):
    return Sample({name: content}, lambda folder: _read_clip(folder / name))


def _set(name, content):
    return Sample({name: content}, lambda folder: _read_dataset(folder / name))


def _layout(name, content):
    def read(folder):
        _read_clip(folder / "clip.npy", layout=str(folder / name))

    return Sample({name: content}, read, intact={"clip.npy": npy(HAND[:, :3])})


def _c3d():
    writer, file = c3d.Writer(point_rate=50), io.BytesIO()
    writer.add_frames([(np.c_[pose[:3], np.zeros((3, 2))], np.empty((0, 0))) for pose in HAND])
    writer.set_point_labels(["hip", "knee", "toe"])
    with warnings.catch_warnings(action="ignore"):
        writer.write(file)
    return file.getvalue()


def _npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def _written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def _sleap(file):
    with h5py.File(file, "w") as content:
        content.update(tracks=HAND[None, :, :2, :2].transpose(0, 3, 2, 1), node_names=["a", "b"])


def _openpose(frame):
    points = np.c_[np.resize(HAND[frame, :, :2], (25, 2)), np.ones(25)].ravel().tolist()
    return json.dumps({"people": [{"pose_keypoints_2d": points}]})


def _pyskl(protocol):
    entry = {
        "keypoint": HAND[None, :2, :17, :2].astype("f2"),
        "keypoint_score": np.ones((1, 2, 17)),
    }
    annotations = [{**entry, "frame_dir": name, "label": np.int64(3)} for name in "ab"]
    content = {"split": {"train": ["a"], "val": ["b"]}, "annotations": annotations}
    return pickle.dumps(content, protocol)


def _store():
    with tempfile.TemporaryDirectory() as name:
        for label in ("wave", "clap"):
            (Path(name) / label).mkdir()
            (Path(name) / label / "1.csv").write_text(WIDE)
        write_store(name, store := Path(name) / "set.store")
        return store.read_bytes()


def _marked_store():
    content = (Path(__file__).parents[1] / "stored" / "stores" / "2.clips").read_bytes()
    return single("set.store", content, cg.read_untrimmed)


def _spaced(width, numbered=False):
    rows = np.resize(HAND, (20, width)).tolist()
    return table(([i, *row] if numbered else row for i, row in enumerate(rows)), " ")


def samples():
    body = "1\n72057594037931 0 1 1 1 1 0 0.01 -0.25 2\n25\n" + table(np.resize(HAND, (25, 3)), " ")
    labelled = ([i // 2, "ab"[i // 4], "s1", i % 2, *row] for i, row in enumerate(ROWS))
    spans = "path,label,split,start,end\nrec.csv,wave,train,0,2\nrec.csv,clap,test,3,5\n"
    captures = ("vicon", "motive", "qualisys")
    results = [{"frame_id": i, "instances": [{"keypoints": HAND[i].tolist()}]} for i in range(3)]
    folders = {
        "boris": {"events.csv": table(exports.TABULAR), "cage1DLC.csv": DEEPLABCUT},
        "frames": {f"wave/0/{frame}.npy": npy(HAND[frame]) for frame in range(3)},
        "openpose": {f"wave/v_{i:012}_keypoints.json": _openpose(i) for i in range(2)},
        "classes": {"wave/1.csv": WIDE, "clap/1.npy": npy(HAND)},
        "manifest": {"manifest.csv": spans, "rec.csv": WIDE},
        "fpha": {
            "Subject_1/pour/1/skeleton.txt": _spaced(63, numbered=True),
            "data_split_action_recognition.txt": "Training 1\nSubject_1/pour/1 0\n",
        },
        "shrec": {
            "gesture_1/finger_2/subject_2/essai_1/skeletons_world.txt": _spaced(66),
            "train_gestures.txt": "1 2 2 1 1 2 20\n",
        },
        "sbu": {"s01s02/01/001/skeleton_pos.txt": _spaced(90, numbered=True).replace(" ", ",")},
        "msr": {"a01_s01_e01_skeleton3D.txt": _spaced(4)},
        "utkinect": {
            "joints_s01_e01.txt": _spaced(60, numbered=True),
            "actionLabel.txt": "s01_e01\nwalk: 1 8\nsitDown: 10 18\n",
        },
    }
    return {name: Sample(files, _read_dataset) for name, files in folders.items()} | {
        "wide": _clip("clip.csv", WIDE),
        "semicolons": _clip("clip.csv", "Take 1\n" + WIDE.replace(",", ";").replace(".", ",")),
        "unnamed": _clip("clip.txt", table(ROWS, " ")),
        "long": _clip("clip.csv", LONG.to_csv(index=False)),
        "parquet": _clip("clip.parquet", LONG.to_parquet(store_schema=False)),
        "npy": _clip("clip.npy", npy(HAND)),
        "npz": _clip("clip.npz", _npz(keypoints=HAND, times=np.arange(6), parents=range(-1, 20))),
        "ntu": _clip("clip.skeleton", "2\n" + 2 * body),
        "bvh": _clip("clip.bvh", BVH),
        "trc": _clip("clip.trc", TRC),
        **{name: _clip("clip.csv", table(exports.CAPTURES[name])) for name in captures},
        "deeplabcut": _clip("clip.csv", DEEPLABCUT),
        "sleap": _clip("clip.h5", _written(_sleap)),
        "matlab": _clip("clip.mat", _written(lambda file: savemat(file, {"data": HAND}))),
        "workbook": _clip("clip.xlsx", _written(LONG.to_excel)),
        "json": _clip("clip.json", json.dumps(results)),
        "poses": _set("set.csv", table([i // 3, *row] for i, row in enumerate(ROWS))),
        "pickle": _set("set.pkl", pickle.dumps({"data": ROWS, "labels": list("aaabbb")})),
        "c3d": _clip("clip.c3d", _c3d()),
        "table-set": _set(
            "set.csv", table([["clip", "label", "subject", "frame", *AXES], *labelled])
        ),
        "npz-set": _set("set.npz", _npz(frames=HAND, lengths=[2, 4], labels=["a", "b"])),
        "store": single("set.store", _store(), lambda path: list(cg.read_dataset(path).clips)),
        "marked-store": _marked_store(),
        "pyskl-2": _set("set.pkl", _pyskl(2)),
        "pyskl-5": _set("set.pkl", _pyskl(5)),
        "json-layout": _layout(
            "l.json", '{"joints": ["a", "b", "c"], "bones": [["a", 1], [1, 2]]}'
        ),
        "toml-layout": _layout("l.toml", 'joints = ["a", "b", "c"]\nbones = [[0, 1], [1, 2]]\n'),
    }

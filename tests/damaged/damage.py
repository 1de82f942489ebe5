"""Ways in which a file gets damaged. Each takes its bytes and a `random.Random`."""

import io
import json
import re
import zipfile

import numpy as np
import safetensors.numpy

NUMBERS = [0, -1, 1, 2.5, 255, 10**5, 10**9, 2**31, 2**32 + 1, 10**19, 10**400, 1e38, 1e300, 1e-320]
WORDS = ["", "nan", "inf", "x", "9" * 5000]
BINARY_NUMBERS = [
    b"\0\0\0\0",
    b"\xff\xff\xff\x7f",
    b"\xff\xff\xff\xff",
    b"\0\0\x80\x7f",
    b"\0\0\0@",
]
JSON_VALUES = [None, True, "", "x", [], [[]], {}, float("nan"), float("inf"), *NUMBERS]


def _place(size, rng):
    """Headers and footers hold the counts, so they are hit more often than the middle."""
    near_start = int(size * rng.random() ** 4)
    return rng.choice([near_start, near_start, size - 1 - near_start, rng.randrange(size)])


def cut_short(data, rng):
    return data[: _place(len(data), rng)]


def flip_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3, 20])):
        data[_place(len(data), rng)] ^= rng.choice([1 << rng.randrange(8), rng.randrange(1, 256)])
    return bytes(data)


def lose_or_repeat(data, rng):
    pieces = data.splitlines(keepends=True) if rng.random() < 0.7 else re.findall(rb"(?s).", data)
    start = _place(len(pieces), rng)
    stop = start + rng.choice([1, 1, 2, 30])
    pieces[start:stop] = pieces[start:stop] * rng.choice([0, 0, 2])
    return b"".join(pieces)


def wrong_number(data, rng):
    if not (numbers := list(re.finditer(rb"-?\d+(\.\d+)?", data))):
        return data
    number = numbers[_place(len(numbers), rng)]
    nearly = int(number[0].partition(b".")[0][:9]) + rng.choice([-1, 1])
    wrong = nearly if rng.random() < 0.2 else rng.choice(NUMBERS + WORDS)
    return data[: number.start()] + str(wrong).encode() + data[number.end() :]


def wrong_binary_number(data, rng):
    start = _place(len(data), rng)
    return data[:start] + rng.choice(BINARY_NUMBERS) + data[start + 4 :]


def zeroed_block(data, rng):
    start = _place(len(data), rng)
    return (data[:start] + bytes(512) + data[start + 512 :])[: len(data)]


def damaged_member(data, rng):
    """Within an archive, and with a checksum that fits."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as good, zipfile.ZipFile(result, "w") as bad:
        victim = rng.choice(good.namelist())
        for name in good.namelist():
            member = good.read(name)
            bad.writestr(name, rng.choice(ANY_FILE)(member, rng) if name == victim else member)
    return result.getvalue()


def _with_wrong_entry(tree, rng):
    if not isinstance(tree, dict | list) or not tree or rng.random() < 0.1:
        return rng.choice(JSON_VALUES)
    key = rng.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
    if rng.random() < 0.1:
        del tree[key]
    else:
        tree[key] = _with_wrong_entry(tree[key], rng)
    return tree


def wrong_entry(data, rng):
    return json.dumps(_with_wrong_entry(json.loads(data), rng)).encode()


def _model_parts(data):
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return safetensors.numpy.load(data), json.loads(header["__metadata__"]["crispgraph"])


def wrong_setting(data, rng):
    arrays, description = _model_parts(data)
    description["settings"] = _with_wrong_entry(description["settings"], rng)
    return safetensors.numpy.save(arrays, {"crispgraph": json.dumps(description)})


def wrong_array(data, rng):
    arrays, description = _model_parts(data)
    array = arrays.pop(name := rng.choice(sorted(arrays)))
    wrong = [array[..., :1], array[:0], array[1:], array.ravel(), array.astype(bool), ~array.any()]
    arrays[name] = np.array(rng.choice(wrong), order="C")
    return safetensors.numpy.save(arrays, {"crispgraph": json.dumps(description)})


ANY_FILE = [cut_short, flip_bytes, lose_or_repeat, wrong_number, wrong_binary_number, zeroed_block]
BY_SUFFIX = {
    ".npz": [damaged_member] * 4,
    ".json": [wrong_entry] * 3,
    ".safetensors": [wrong_setting] * 6 + [wrong_array] * 2,
}


def damage_for(suffix, rng):
    return rng.choice([*ANY_FILE, wrong_number, *BY_SUFFIX.get(suffix, [])])

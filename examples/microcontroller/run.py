"""Build a recogniser for a Cortex-M4, run a recording through it in QEMU, and check its events.

make microcontroller MODEL=model.safetensors RECORDING=session.csv
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import crispgraph as cg

HERE = Path(__file__).resolve().parent
BUILD = [
    *("arm-none-eabi-gcc", "-std=c99", "-O2", "-Wall", "-Wextra", "-pedantic"),
    *("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
    # sqrtf becomes one instruction, and no loop a call of newlib's memmove, which moves bytes.
    *("-fno-math-errno", "-fno-tree-loop-distribute-patterns"),
    *("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"),
    *("-nostartfiles", "--specs=nano.specs", "-T", HERE / "memory.ld", "-I."),
    *(HERE / "main.c", HERE / "board.c", "model.c", "-lm", "-o", "firmware.elf"),
]
EMULATE = [
    *("qemu-system-arm", "-machine", "mps2-an386", "-kernel", "firmware.elf", "-icount", "shift=6"),
    *("-display", "none", "-serial", "none", "-monitor", "none", "-nic", "none"),
    *("-chardev", "file,id=console,path=console.txt"),
    *("-semihosting-config", "enable=on,target=native,chardev=console"),
]
EVENT = r"^event frame=(\d+) label=(\d+) permille=(\d+) start_ms=(\d+) end_ms=(\d+) "
# Far longer than any break that a track survives.
FLUSH_SECONDS = 1000.0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("recording", type=Path, help="with its times, if any, in seconds")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave the build")
    arguments = parser.parse_args()
    if not (shutil.which(BUILD[0]) and shutil.which(EMULATE[0])):
        sys.exit("Install gcc-arm-none-eabi, libnewlib-arm-none-eabi and qemu-system-arm.")

    model = cg.load(arguments.model)
    frames, times = recording_for(model, arguments.recording)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        console, sizes = emulate(model, frames, times, folder)

    found = [
        (int(label), times[int(at)] - start / 1000, times[int(at)] - end / 1000, permille / 1000)
        for at, label, permille, start, end in np.array(re.findall(EVENT, console, re.M), float)
    ]
    for label, start, end, confidence in found:
        print(f"{model.classes_[label]}\t{start:.3f}\t{end:.3f}\t{confidence:.3f}")
    print_costs(console, sizes, len(frames) - 1)
    expected = events_in_python(model, frames, times)
    if len(found) != len(expected) or not np.allclose(found, expected, rtol=0, atol=0.005):
        sys.exit(f"These {len(found)} events differ from Python's {len(expected)}: {expected}")
    print(f"All {len(found)} events equal Python's.")


def recording_for(model, path):
    """Its frames in the model's order of joints, and their times. The last one flushes."""
    clip = model.read(path)
    frames = model.intake.frames(clip)
    times = np.arange(len(clip)) * model.profile.period if clip.times is None else clip.times
    nobody = np.full_like(frames[:1], np.nan)
    times = np.maximum.accumulate(times)
    return np.concatenate([frames, nobody]), np.append(times, times[-1] + FLUSH_SECONDS)


def emulate(model, frames, times, folder):
    """What the firmware prints, and the bytes of its text, data and bss."""
    model.export(folder / "model.c")
    rows = np.column_stack([np.diff(times, prepend=times[0]), frames.reshape(len(frames), -1)])
    rows.astype("<f4").tofile(folder / "frames.bin")
    for command in (BUILD, EMULATE, ["arm-none-eabi-size", "firmware.elf"]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command[0]} failed.\n{done.stderr}")
    sizes = [int(word) for word in done.stdout.splitlines()[1].split()[:3]]
    return (folder / "console.txt").read_text(errors="replace"), sizes


def events_in_python(model, frames, times):
    stream, labels = model.stream(), model.classes_.tolist()
    events = [e for pair in zip(frames[:-1], times[:-1], strict=True) for e in stream.push(*pair)]
    return [(labels.index(e.label), e.start, e.end, e.confidence) for e in events + stream.flush()]


def print_costs(console, sizes, frames):
    text, data, bss = sizes
    mean, longest, stack = map(int, re.findall(r"=(\d+)", console.splitlines()[-1]))
    print(f"\nOn an emulated Cortex-M4 (QEMU, mps2-an386), over {frames:,} frames:")
    print(f"flash         {text + data:,} bytes")
    print(
        f"RAM           {data + bss + stack:,} bytes: data {data:,}, bss {bss:,}, stack {stack:,}"
    )
    print(f"instructions  {mean:,} a frame on average, {longest:,} at most")


if __name__ == "__main__":
    try:
        main()
    except cg.InputError as error:
        sys.exit(str(error))

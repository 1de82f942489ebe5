"""Small synthetic files, under the names that the manual's examples use."""

import json

import numpy as np

import crispgraph as cg
from crispgraph.shapes.synthetic import creatures
from crispgraph.skeleton.data.synthetic import synthetic_gestures, synthetic_session


def write_table(path, header, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [[header], *rows]))


def stock_gestures(folder):
    for seed, name in enumerate(["gestures", "new_gestures"]):
        clips, labels, _ = synthetic_gestures(performers=3, takes=1, seed=seed)
        for number, (clip, label) in enumerate(zip(clips, labels, strict=True)):
            (folder / name / label).mkdir(parents=True, exist_ok=True)
            np.save(folder / name / label / f"{number}.npy", clip)
    np.save(folder / "clip.npy", clip)
    header = ",".join(f"{axis}{joint}" for joint in range(21) for axis in "xyz")
    write_table(folder / "clip.csv", header, clip.reshape(len(clip), -1))
    session = synthetic_session(["wave"], seed=2)[0]
    np.save(folder / "session.npy", session)
    np.save(folder / "workout.npy", synthetic_session(["grab"] * 3, seed=2)[0])
    (folder / "frames.jsonl").write_text("\n".join(map(json.dumps, session.tolist())))


def stock_graph(folder):
    random, nodes = np.random.default_rng(0), range(60)
    edges = [(f"n{node}", f"n{(node + step) % 60}") for node in nodes for step in (2, 4)]
    write_table(folder / "edges.csv", "source,target", [*edges, ("n0", "n1")])
    numbers = [(f"n{node}", *random.normal(3 * (node % 2), size=2)) for node in nodes]
    write_table(folder / "nodes.csv", "id,age,income", numbers)
    labels = [(f"n{node}", ("even", "odd")[node % 2]) for node in nodes]
    write_table(folder / "labels.csv", "id,label", labels[:40])
    write_table(folder / "new_labels.csv", "id,label", labels[40:])


def stock_meshes(folder):
    meshes, labels = creatures(4, vertices=200)
    for number, (mesh, known) in enumerate(zip(meshes, labels, strict=True)):
        part = folder / ("scans", "new_scans")[number // 2]
        part.mkdir(exist_ok=True)
        cg.write_mesh(part / f"{number}.ply", mesh)
        (folder / "labelled").mkdir(exist_ok=True)
        cg.write_mesh(folder / "labelled" / f"{number}.ply", mesh)
        names = np.where(known < 100, "top", "foot")
        np.savetxt(folder / "labelled" / f"{number}.txt", names, "%s")
        np.savetxt(part / f"{number}.txt", known, "%d")
    lines = [f"v {x} {y} {z}" for x, y, z in meshes[0].vertices]
    lines += [f"f {a} {b} {c}" for a, b, c in meshes[0].faces + 1]
    (folder / "sitting.obj").write_text("\n".join(lines))
    cg.write_mesh(folder / "standing.ply", meshes[1])
    ends = [
        (meshes[0].vertices[:, axis].argmax(), meshes[1].vertices[:, axis].argmax())
        for axis in (0, 1)
    ]
    write_table(folder / "marks.csv", "source,target", ends)


def stock_ratings(folder):
    users = ["ann", "bob", *(f"user {number}" for number in range(28))]
    pairs = np.random.default_rng(0).permutation(list(np.ndindex(30, 20)))[:300]
    rows = [(users[user], f"film {item}", 1 + 4 * ((user + item) % 2)) for user, item in pairs]
    write_table(folder / "ratings.csv", "user,item,rating", rows[:250])
    write_table(folder / "later_ratings.csv", "user,item,rating", rows[250:])
    write_table(folder / "pairs.csv", "user,item", [row[:2] for row in rows[250:]])
    write_table(folder / "friends.csv", "source,target", zip(users, users[2:], strict=False))
    films = [(f"film {item}", ("Drama", "Comedy|War")[item % 2]) for item in range(20)]
    write_table(folder / "films.csv", "id,genres", films)


def stock(folder):
    for write in (stock_gestures, stock_graph, stock_meshes, stock_ratings):
        write(folder)

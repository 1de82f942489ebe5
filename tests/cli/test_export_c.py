import json


def test_the_command_writes_what_python_does(crispgraph, trained, model_path, tmp_path):
    source, header = tmp_path / "my-hand.c", tmp_path / "my-hand.h"
    trained.export(source, threshold=0.25, background=["grab"])
    expected = source.read_bytes(), header.read_bytes()
    options = "--threshold", 0.25, "--background", "grab", "--json"
    result = json.loads(crispgraph("export", model_path, "-o", source, *options).out)
    assert (source.read_bytes(), header.read_bytes()) == expected
    assert (result["header"], result["prefix"]) == (str(header), "my_hand")
    assert ".onnx or .c" in crispgraph("export", model_path, "-o", tmp_path / "m.js", status=2).err

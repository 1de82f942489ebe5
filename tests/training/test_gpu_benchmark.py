from dataclasses import replace

import crispgraph as cg
from benchmarks import gpu


def test_every_table_is_filled_on_the_cpu(monkeypatch, capsys):
    monkeypatch.setitem(cg.RECIPES, "default", replace(cg.RECIPES["tiny"], epochs=1))
    monkeypatch.setattr(gpu, "seconds_a_step", lambda *_: 0.001)
    assert gpu.main(["--device", "cpu", "--nodes", "50", "--clips", "40"]) == 0
    firsts = [line.split()[1] for line in capsys.readouterr().out.splitlines() if " | " in line]
    assert firsts[:3] == ["layer", "`ChebConv`", "`MoNetConv`"]
    assert firsts[-4:] == ["1e+09", "`fit`", "cpu", "cpu"]

from dataclasses import replace

import pytest

import crispgraph as cg
from crispgraph.skeleton.body.positions import ABSENT, keeping_names, positions

MODEL = cg.Layout("model", tuple("abcd"))


def found(joints, is_sparse=False, target=MODEL, named=False):
    source = cg.Layout("file", tuple(joints), named=named)
    return positions(source, len(joints), is_sparse, target, "the model has")


def test_joints_go_by_name_and_by_order_only_if_at_most_half_of_the_names_are_shared():
    assert found("DxCBA") == [4, 3, 2, 0]
    assert found("abcd") is found("baxy") is None
    with pytest.raises(cg.InputError, match="lacks joints that the model has: d"):
        found("cbax")
    with pytest.raises(cg.InputError, match="lacks joints"):
        found("wxyz", target=replace(MODEL, joints=tuple("efgh"), named=True), named=True)
    with pytest.raises(cg.InputError, match="3 joints where the model has 4"):
        found("xyz")


def test_a_long_table_may_leave_out_a_few_joints():
    assert found("cax", is_sparse=True) == [1, ABSENT, 0, ABSENT]
    assert found("301", is_sparse=True) == [1, 2, ABSENT, 0]
    assert found("124", is_sparse=True) == [0, 1, ABSENT, 2]
    assert found("123", is_sparse=True) == [ABSENT, 0, 1, 2]
    for joints in ("01", "014", "125", "ax"):
        with pytest.raises(cg.InputError, match="joints where"):
            found(joints, is_sparse=True)
    with pytest.raises(cg.InputError, match="joints where"):
        found("013")


def test_picked_joints_are_taken_from_a_full_skeleton_or_as_they_come():
    picked = MODEL.subset([3, 1])
    assert positions(None, 4, False, picked, "") == [3, 1]
    assert positions(None, 2, False, picked, "") is positions(picked, 2, False, picked, "") is None


def test_a_files_own_names_stay_unless_the_layout_shares_most_or_tells_the_sides():
    given, own = replace(MODEL, bones=((0, 3),)), cg.Layout("own", tuple("abxy"), named=True)
    assert keeping_names(given, own) == replace(own, bones=given.bones)
    for other in (None, replace(own, named=False), replace(own, joints=tuple("abcy"))):
        assert keeping_names(given, other) == given
    sided = replace(given, joints=("left_hip", "right_hip", "c", "d"))
    assert keeping_names(sided, own) == sided

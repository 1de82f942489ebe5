import pytest

from crispgraph.core import file_kinds as kinds

STYLE = b"<style>\nbody { font: 15px/1.45 system-ui, sans-serif; color: #1d2733; background: #fff"


@pytest.mark.parametrize(
    ("kind", "ours", "theirs"),
    [
        (kinds.CLASSES, b'path,label,confidence,"p(a,b)"\r\n', b"path,label,confidence\r\n"),
        (kinds.CLASSES, b"id,label,confidence,unfamiliar,p(a)\r\n", b"id,label\r\n"),
        (
            kinds.PREDICTED_RATINGS,
            b"user,item,rating\r\nann,x,5.0\r\nann,y,3.14159\r\n",
            b"user,item,rating\r\n1234567,1234567,5\r\nann,y,3.5\r\n",
        ),
        (
            kinds.VERTEX_MAP,
            b"source,target\n0,7\n1,7\n2,0\n3,1\n4,4\n",
            b"source,target\n0,7\n9,1\n",
        ),
        (kinds.REPORT, b"<!doctype html>\n<head>\n" + STYLE, b"<!doctype html>\n<p>crispgraph"),
        (kinds.PICTURE, b"%PDF" + bytes(10**6) + b"/Creator (crispgraph)", b"%PDF(Matplotlib v3"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_our_files_are_told_from_those_that_look_like_them(tmp_path, kind, ours, theirs):
    for content in (ours, theirs):
        (tmp_path / "file").write_bytes(content)
        assert kind.matches(tmp_path / "file") == (content is ours)


def test_a_manifest_is_ours_until_a_byte_of_it_changes(tmp_path):
    ours = kinds.sealed(b"path,label,start,end,confidence\r\na.csv,wave,0,9,")
    for content in (ours, ours.replace(b"0,9", b"1,9"), ours + b"b.csv", kinds.sealed(b"path,")):
        (tmp_path / "file").write_bytes(content)
        assert kinds.MANIFEST.matches(tmp_path / "file") == (content is ours)


@pytest.mark.parametrize("between", [0, 70_000, 200_000])
def test_a_pattern_sees_both_ends_of_a_file_once(tmp_path, between):
    (tmp_path / "file").write_bytes(b"ab" + bytes(between) + b"yz")
    either = kinds.STORE | kinds.FileKind("ours", rb"ab\0*yz\Z")
    assert either.matches(tmp_path / "file") and either.name == "a store or ours"

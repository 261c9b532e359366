"""The kernel's end of the viewer. `tests/browser/notebook.spec.js` tests it in real notebooks."""

import nbclient
import nbformat
import pytest
from support import PROGRAM, ROOT, columns

import flamewalk


def test_the_selection_and_the_range_are_part_of_the_link(program):
    viewer, seen = program.show(link="search=parse"), []
    viewer.observe(lambda change: seen.append(change["new"]), "selection")
    [(frame,)], [(instant,)] = columns(program.frames(search="rows:420"), "id"), columns(program.instants(), "id")
    viewer.selection, viewer.range = frame, [300_000, 700_000]
    copy = program.show(link="https://example.org/" + viewer.link)
    assert (copy.selection, copy.range) == (frame, (300_000, 700_000))
    assert columns(program.top(link=viewer.link), "name", "count") == [("parse", 1)]
    viewer.selection = instant
    viewer.link = ""
    assert (seen, viewer.range) == ([frame, instant, None], None)


def test_a_value_that_is_refused_changes_nothing(program):
    viewer = program.show(before=flamewalk.read(PROGRAM))
    viewer.selection = 1
    link = viewer.link
    for name, value, message in [("selection", 99, "no frame .* id 99"), ("range", (5, 1), "starts after")]:
        with pytest.raises(flamewalk.Error, match=message):
            setattr(viewer, name, value)
    assert (viewer.selection, viewer.range, viewer.link) == (1, None, link)


def test_a_saved_notebook_holds_nothing_of_the_frames(program):
    assert "eval" not in repr({**program.show().get_state(), "_esm": ""})


def test_the_example_runs():
    notebook = nbformat.read(ROOT / "docs/guides/tour.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": ROOT / "docs/guides"}}).execute()
    assert "The straggler is rank" in str([cell.get("outputs") for cell in notebook.cells])

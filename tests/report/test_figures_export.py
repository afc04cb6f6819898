from xml.etree import ElementTree

import pytest

import calibrant
from calibrant.errors import InputError
from calibrant.report.figures.export import save_figures
from calibrant.report.html.audit import audit_page

NAME = "<b>&'\"].x"


@pytest.fixture(scope="module")
def page(answers):
    frame = answers([NAME, "bell\x07inside"]).rename({"domain": "../up"})
    return audit_page(calibrant.audit(frame, by=["../up"], resamples=100))


def test_every_figure_is_saved_in_every_format(page, tmp_path):
    folder = tmp_path / "new" / "figures"
    paths = save_figures(page, folder, ["svg", "png", "pdf"], inputs=[])

    assert len(paths) == 3 * 8
    assert set(paths) == {path for path in tmp_path.rglob("*") if path.is_file()}
    assert {path.parent for path in paths} == {folder}
    signatures = {".svg": b"<svg", ".png": b"\x89PNG", ".pdf": b"%PDF"}
    assert all(path.read_bytes().startswith(signatures[path.suffix]) for path in paths)
    texts = set(ElementTree.parse(folder / "auroc-by-1.svg").getroot().itertext())
    assert {"AUROC by ../up", NAME, "law"} <= texts


def test_an_input_is_never_replaced(page, tmp_path):
    source = tmp_path / "auroc.svg"
    source.write_text("mine")
    with pytest.raises(InputError, match="is an input"):
        save_figures(page, tmp_path, ["svg"], inputs=iter([source]))
    assert list(tmp_path.iterdir()) == [source]
    assert source.read_text() == "mine"


def test_an_unknown_format_is_refused(page, tmp_path):
    with pytest.raises(InputError, match="svg, png, pdf"):
        save_figures(page, tmp_path, ["svg", "gif"], inputs=[])


def test_a_file_in_the_folders_place_is_refused(page, tmp_path):
    (tmp_path / "figures").touch()
    with pytest.raises(InputError, match="Cannot make the folder"):
        save_figures(page, tmp_path / "figures", ["svg"], inputs=[])

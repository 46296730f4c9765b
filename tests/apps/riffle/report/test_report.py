"""`riffle report`, checked by reading values back off its charts, as a person would."""

import json
import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from record_files import keys_alone, replay_records

FIGURES = ["spectrum", "evolution", "cuts", "balance", "owners", "bytes", "record-bytes"]
RANDOM = np.random.default_rng(3)


def numbers(text):
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


class Figure:
    def __init__(self, page, name):
        self.root = page.find(f".//figure[@id='{name}']")
        self.note = self.root.findtext("figcaption")

    def title(self, axis):
        return self.root.findall(f".//g[@class='{axis}']/text")[-1].text

    def ticks(self, axis):
        """The pixels and the values of an axis's ticks."""
        group = self.root.find(f".//g[@class='{axis}']")
        pixels = [numbers(line.get("d"))["xy".index(axis)] for line in group.findall("path")]
        values = []
        for text in group.findall("text")[:-1]:
            label, power = (part.replace("−", "-") for part in (text.text, text.findtext("*", "")))
            values.append(float(f"{label[:-1]}e{power}" if power else label))
        return np.array(pixels), np.array(values)

    def read(self, axis, pixels, log=False):
        at, values = self.ticks(axis)
        read = np.polyval(np.polyfit(at, np.log10(values) if log else values, 1), pixels)
        return 10**read if log else read

    def path(self, label):
        return next(p.get("d") for p in self.root.iter("path") if p.findtext("title") == label)

    def line(self, label, log=False):
        return self.read("y", numbers(self.path(label))[1::2], log)

    def bars(self, label):
        """Rows of left, right and top, in pixels."""
        bars = []
        for outline in self.path(label).split("M")[1:]:
            corners = numbers(outline)
            edges = corners[:1] + corners[3::2]
            bars += zip(edges, edges[1:], corners[2::2])
        return np.array(bars)


@pytest.fixture
def report(riffle, tmp_path):
    def make(dataset):
        riffle("report", dataset, "-o", tmp_path / "report.html")
        # The page is also well-formed XML, which is the stricter test.
        page = ElementTree.parse(tmp_path / "report.html").getroot()
        for element in page.iter():
            assert element.tag not in ("script", "img", "link", "iframe")
            assert not {"src", "href"} & set(element.attrib)
            assert not re.search("nan|inf", element.get("d", "") + element.get("transform", ""))
        return page

    return make


@pytest.fixture
def report_of(report, replay, tmp_path):
    def make(steps, dtype, ranks=1):
        records = {step: keys_alone(keys, dtype) for step, keys in steps.items()}
        return report(replay_records(replay, tmp_path / "d", records, ranks=ranks))

    return make


def figures(page):
    return [figure.get("id") for figure in page.iter("figure")]


def test_charts_show_the_dataset(report_of, riffle, tmp_path):
    steps = {step: RANDOM.normal(step, 40, 5000 + 10 * step) for step in (0, 50, 100)}
    page = report_of(steps, "f8", ranks=4)
    assert figures(page) == FIGURES

    spectrum = Figure(page, "spectrum")
    everything = np.concatenate(list(steps.values()))
    for step, keys in steps.items():
        counts, edges = np.histogram(keys, 96, (everything.min(), everything.max()))
        left, _, top = spectrum.bars(f"step {step}").T
        np.testing.assert_allclose(spectrum.read("y", top, log=True), counts[counts > 0], 0.01)
        np.testing.assert_allclose(spectrum.read("x", left), edges[:-1][counts > 0], atol=0.2)

    for label, share in (("low cut", 0.25), ("high cut", 0.75)):
        expected = [np.quantile(keys, share) for keys in steps.values()]
        np.testing.assert_allclose(Figure(page, "cuts").line(label), expected, atol=3)

    info = json.loads(riffle("info", tmp_path / "d", "--json").stdout)["steps"]
    fullest = [max(step["owner_records"]) / np.mean(step["owner_records"]) for step in info]
    np.testing.assert_allclose(Figure(page, "balance").line("fullest owner"), fullest, atol=1e-3)
    owners = Figure(page, "owners")
    held = owners.read("y", owners.bars("records held")[:, 2])
    np.testing.assert_allclose(held, info[np.argmax(fullest)]["owner_records"], atol=2)

    assert Figure(page, "bytes").title("y") == "KiB a step"
    for label in ("stored", "shuffled"):
        total = np.array([step[f"{label}_bytes"] for step in info])
        each = total / [step["records"] for step in info]
        np.testing.assert_allclose(Figure(page, "bytes").line(label), total / 1024, 0.01)
        np.testing.assert_allclose(Figure(page, "record-bytes").line(label), each, 0.01)


def test_a_weight_adds_its_spectrum(report, replay, tmp_path):
    records = np.zeros(5000, [("key", "f8"), ("w", "f4")])
    records["key"] = RANDOM.normal(0, 1, len(records))
    records["w"] = np.exp(records["key"])
    page = report(replay_records(replay, tmp_path / "d", {0: records}, "--weight", "w"))
    sums, _ = np.histogram(records["key"], 96, weights=records["w"].astype("f8"))
    weighted = Figure(page, "weighted")
    drawn = weighted.read("y", weighted.bars("step 0")[:, 2], log=True)
    np.testing.assert_allclose(drawn, sums[sums > 0], 0.01)
    assert weighted.title("y") == "sum of w" and "not drawn" not in weighted.note


def test_it_says_what_was_rounded_and_what_is_not_drawn(report, replay, tmp_path):
    records = np.ones(500, [("key", "f8"), ("w", "f4")])
    records["key"] = np.arange(len(records))
    records["w"][7] = np.nan
    options = "--weight", "w", "--precision", "w:3bits"
    page = report(replay_records(replay, tmp_path / "d", {0: records}, *options))
    assert "not drawn: 1 sum." in Figure(page, "weighted").note
    assert "Rounded: w:3bits" in page.findtext(".//header/p")


WIDE = 10 ** RANDOM.uniform(-20, 3, 3000)
SHAPES = {
    "23 decades": (WIDE, "f8"),
    "mostly 0": (np.r_[np.zeros(9000), WIDE[:50]], "f4"),
    "negative": (RANDOM.normal(-3.4, 0.1, 3000), "f4"),
    "negative decades": (-WIDE, "f4"),
    "both signs": (np.r_[-WIDE, 0, WIDE], "f8"),
    "all 0": (np.zeros(100), "f4"),
    "all equal": (np.full(100, -2.5), "f8"),
    "neighbouring floats": ([1, np.nextafter(np.float32(1), np.float32(2))], "f4"),
    "extreme f32": ([-3.4028235e38, -1e-45, 1e-45, 1e-45, 3.4028235e38, np.inf, np.nan], "f4"),
    "extreme f64": ([-np.inf, -1.7976931348623157e308, 1.7976931348623157e308], "f8"),
    "denormal": ([5e-324, 1e-323], "f8"),
    "few integers": (RANDOM.integers(-2, 5, 3000), "i4"),
    "wide integers": (np.r_[0, (WIDE[WIDE > 1e-15] * 1e15)], "u8"),
    "near 2^64": ([2**64 - 1, 2**64 - 2], "u8"),
    "extreme i64": ([-(2**63), -1, 1, 1, 2**63 - 1], "i8"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_finite_key_is_drawn_on_a_labelled_axis(report_of, shape):
    keys = np.array(*SHAPES[shape])
    spectrum = Figure(report_of({7: keys}, keys.dtype), "spectrum")
    counts = spectrum.read("y", spectrum.bars("step 7")[:, 2], log=True)
    assert counts.sum() == pytest.approx(np.isfinite(keys).sum(), 0.01)
    pixels, values = spectrum.ticks("x")
    assert len(values) >= 2
    assert (np.diff(values[np.argsort(pixels)] / 2) >= 0).all()
    assert len(set(values)) == len(values)
    assert ("Exactly 0" in spectrum.note) == (keys == 0).any()
    assert ("not drawn" in spectrum.note) == (not np.isfinite(keys).all())


@pytest.mark.parametrize("sign", [1, -1])
def test_keys_that_span_decades_are_spread_out(report_of, sign):
    spectrum = Figure(report_of({0: sign * WIDE}, "f8"), "spectrum")
    left, _, top = spectrum.bars("step 0").T
    counts, edges = np.histogram(sign * np.log10(WIDE), 96)
    np.testing.assert_allclose(spectrum.read("y", top, log=True), counts, 0.01)
    pixels, values = spectrum.ticks("x")
    fit = np.polyfit(pixels, sign * np.log10(sign * values), 1)
    np.testing.assert_allclose(np.polyval(fit, left), edges[:-1], atol=0.02)


def test_empty_steps_leave_gaps(report_of):
    page = report_of({1: [], 2: [1, 2, 3, 4], 3: [], 4: [5, 6, 7, 8]}, "f4")
    legend = Figure(page, "spectrum").root.find("ul")
    assert list(legend.itertext()) == ["step 2", "step 4"]
    assert Figure(page, "balance").path("fullest owner").count("M") == 2


@pytest.mark.parametrize("keys, drawn", [([], []), ([np.nan, np.inf], FIGURES[3:])])
def test_nothing_to_draw(report_of, keys, drawn):
    page = report_of({0: keys}, "f4")
    assert figures(page) == drawn
    assert "No record has a finite key." in page.itertext()


def test_no_steps(report, report_of, riffle, tmp_path):
    report_of({0: [1]}, "f4")
    riffle("drop", tmp_path / "d", "--step", 0)
    assert "The dataset has no steps yet." in report(tmp_path / "d").itertext()


def test_many_steps_and_owners_make_a_small_page(report, replay, tmp_path):
    shape = ["--synthetic", "vpic", "--records", 2000, "-o", tmp_path / "d"]
    replay(1, *shape, "--steps", 210)
    replay(9, *shape, "--steps", 2, "--if-exists", "append")
    page = report(tmp_path / "d")
    assert len(page.findall(".//details[@id='steps']//tr")) == 1 + 210
    assert "6 of 210 steps" in Figure(page, "spectrum").note
    assert "Of up to 8 cuts, the 7 drawn" in Figure(page, "cuts").note
    assert (tmp_path / "report.html").stat().st_size < 500_000


def test_users_text_stays_text(report, replay, tmp_path):
    name = "<b>&lt'\"é"
    dataset = replay_records(replay, tmp_path / "d", {0: keys_alone([1, 2], "f4", name)}, ranks=1)
    page = report(dataset.rename(tmp_path / "<img src=x>\x01\udcff"))
    assert page.findtext(".//h1") == f"{tmp_path}/<img src=x>\ufffd\ufffd"
    assert Figure(page, "spectrum").title("x") == name
    assert page.findtext(".//details[@id='fields']//td") == name
    assert page.find(".//b") is None


def test_a_failure_keeps_the_earlier_page(riffle, tmp_path):
    (tmp_path / "report.html").write_text("earlier")
    failed = riffle("report", tmp_path / "absent", "-o", tmp_path / "report.html", status=1)
    assert "absent" in failed.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_real_output(report, replay, sample_data, tmp_path):
    replay(2, sample_data / "vpic-sheet", "-o", tmp_path / "sheet")
    spectrum = Figure(report(tmp_path / "sheet"), "spectrum")
    assert re.fullmatch(r"energy \[.+\]", spectrum.title("x"))
    highest = spectrum.read("x", spectrum.bars("step 12000")[-1, 1], log=True)
    assert highest == pytest.approx(315.07538, 0.01)

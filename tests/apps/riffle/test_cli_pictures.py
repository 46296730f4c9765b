"""`riffle hist -o plot.svg`, checked by reading values back off the picture."""

import re
import shlex
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest


def numbers(text):
    return [float(number) for number in re.findall(r"-?[\d.]+(?:e[-+]?\d+)?", text)]


def title(part, axis):
    return part.findtext(f".//g[@class='{axis}']/text[@class='title']")


def read(part, axis, pixels, log=False):
    """The values at these pixels, by an axis's ticks."""
    group = part.find(f".//g[@class='{axis}']")
    at = [numbers(line.get("d"))["xy".index(axis)] for line in group.findall("path")]
    values = []
    for text in group.findall("text")[:-1]:
        label, power = (part.replace("−", "-") for part in (text.text, text.findtext("*", "")))
        values.append(float(f"{label[:-1]}e{power}" if power else label))
    fitted = np.polyval(np.polyfit(at, np.log10(values) if log else values, 1), pixels)
    return 10**fitted if log else fitted


def caption(svg):
    return " ".join(line.text for line in svg.find(".//g[@id='caption']"))


def colours(panel, shape):
    cells = np.full(shape, "", "U7")
    for path in panel.find("g[@class='cells']"):
        x = y = 0
        for right, up, length in np.reshape(numbers(path.get("d")), (-1, 3)).astype(int):
            x, y = x + right, y + up + length
            cells[x, y - length:y] = path.get("stroke")
    return cells


def assert_map_shows(svg, panel, amounts, log):
    key = svg.find(".//g[@id='key']")
    spans = {}
    for patch in key.find("g[@class='bar']"):
        _, bottom, _, top, _ = numbers(patch.get("d"))
        spans[patch.get("fill")] = read(key, "y", [bottom + 0.5, top - 0.5], log)
    cells = colours(panel, amounts.shape)
    assert ((cells == "") == (amounts == 0)).all()
    for colour, amount in zip(cells[amounts != 0], amounts[amounts != 0]):
        assert spans[colour][0] <= amount <= spans[colour][1]


@pytest.fixture
def plot(riffle, tmp_path):
    def make(dataset, options):
        riffle("hist", dataset, *shlex.split(options), "-o", tmp_path / "plot.svg")
        svg = ElementTree.parse(tmp_path / "plot.svg").getroot()
        assert svg.tag == "{http://www.w3.org/2000/svg}svg"
        for element in svg.iter():
            element.tag = element.tag.split("}")[1]
            assert not re.search("nan|inf", element.get("d", "") + element.get("transform", ""))
        return svg

    return make


@pytest.mark.parametrize("weight, log", [("1", True), ("1e-30*x", False)])
def test_spectra_show_each_step(plot, sample, weight, log):
    svg = plot(sample.path, f"--log --range 0.001:1000 --bins 12 --weight {weight}")
    assert (title(svg, "x"), title(svg, "y")) == ("energy", f"sum of {weight} per bin")
    legend = [text.text for text in svg.findall(".//g[@id='key']/text")]
    assert legend == [f"step {step}" for step in sample.steps]
    for label, records in zip(legend, sample.steps.values()):
        weights = np.ones(len(records)) if log else records["x"]
        sums, edges = np.histogram(records["energy"], np.logspace(-3, 3, 13), weights=weights)
        path = next(p.get("d") for p in svg.iter("path") if p.findtext("title") == label)
        tops, rights = np.array(re.findall(r"V([\d.]+)H([\d.]+)", path), float).T
        drawn = sums != 0
        np.testing.assert_allclose(read(svg, "x", rights, True), edges[1:][drawn], 0.01)
        heights = read(svg, "y", tops, log) * (1 if log else 1e30)
        np.testing.assert_allclose(heights, sums[drawn], 0.01, 0.05)


@pytest.mark.parametrize("weight, log", [(None, True), ("x", False)])
def test_maps_share_a_colour_bar(plot, sample, weight, log):
    options = "--field x,cell --bins 10,3 --range -5:5,-300:300"
    svg = plot(sample.path, options + (f" --weight {weight}" if weight else ""))
    panels = svg.findall(".//g[@class='panel']")
    assert [panel.findtext("text") for panel in panels] == [f"step {n}" for n in sample.steps]
    for panel, records in zip(panels, sample.steps.values()):
        assert (title(panel, "x"), title(panel, "y")) == ("x", "cell")
        left, bottom, width, height = numbers(panel.find("g[@class='cells']").get("transform"))[:4]
        np.testing.assert_allclose(read(panel, "x", [left, left + 10 * width]), [-5, 5], 0.01)
        ends = read(panel, "y", [bottom, bottom + 3 * height])
        np.testing.assert_allclose(ends, [-300, 300], 0.01)
        weights = records[weight] if weight else None
        span = [(-5, 5), (-300, 300)]
        amounts = np.histogram2d(records["x"], records["cell"], (10, 3), span, weights=weights)[0]
        assert_map_shows(svg, panel, amounts, log)


def test_a_spectrum_of_densities(plot, sample):
    svg = plot(sample.path, "--log --range 0.01:100 --bins 8 --step 0 --density")
    assert title(svg, "y") == "records per unit of energy"
    counts, edges = np.histogram(sample.steps[0]["energy"], np.logspace(-2, 2, 9))
    path = next(p.get("d") for p in svg.iter("path") if p.findtext("title") == "step 0")
    tops = np.array(re.findall(r"V([\d.]+)H", path), float)
    expected = (counts / np.diff(edges))[counts > 0]
    np.testing.assert_allclose(read(svg, "y", tops, log=True), expected, 0.01)


def test_a_map_of_densities(plot, sample):
    options = "--field x,cell,w --edges -4,0,1,4 --edges -256,-128,256 --edges -99,0,99"
    svg = plot(sample.path, options + " --step 0 --density")
    assert title(svg.find(".//g[@id='key']"), "y") == "records per unit of x and cell"
    records = sample.steps[0]
    counts = np.histogram2d(records["x"], records["cell"], [[-4, 0, 1, 4], [-256, -128, 256]])[0]
    densities = counts / np.outer([4, 1, 3], [128, 384])
    amounts = densities.repeat([256, 64, 192], 0).repeat([128, 384], 1)
    assert_map_shows(svg, svg.find(".//g[@class='panel']"), amounts, log=False)


@pytest.mark.parametrize(
    "options, label",
    [
        ("--bins 8", "Records per bin:"),
        ("--bins 200", "Mean records per bin:"),
        ("--bins 8 --weight w --density", "Sum of w per unit of x and cell:"),
    ],
)
def test_a_map_in_text_says_what_it_shows(riffle, sample, options, label):
    text = riffle("hist", sample.path, "--field", "x,cell", "--bars", *options.split()).stdout
    assert f"  {label}\n" in text


@pytest.mark.parametrize("field", ["x", "x,w"])
def test_a_step_with_nothing_to_draw_is_marked(plot, sample, field):
    svg = plot(sample.path, f"--field {field} --where 'step != 100'")
    labels = [text.text for text in svg.iter("text") if text.text.startswith("step")]
    assert labels == ["step 0", "step 100 (nothing to draw)", "step 250"]


def test_an_automatic_range_keeps_the_ticks_at_its_ends(plot, write_sample):
    box = write_sample({0: np.array([(0.01,), (99.99,)], [("x", "<f8")])}, "--key", "x")
    labels = [text.text for text in plot(box.path, "").find(".//g[@class='x']").findall("text")]
    assert labels == ["0", "20", "40", "60", "80", "100", "x"]


def test_uneven_bins_keep_their_widths(plot, sample):
    svg = plot(sample.path, "--field x,w --edges -4,-3.9,-2,4 --edges 0,9 --step 0")
    counts = np.histogram(sample.steps[0]["x"], [-4, -3.9, -2, 4])[0]
    amounts = np.repeat(counts, [6, 122, 384])[:, None]
    assert_map_shows(svg, svg.find(".//g[@class='panel']"), amounts, log=False)


def test_a_million_bins_are_averaged_into_a_small_file(plot, write_sample, tmp_path):
    records = np.random.default_rng(8).random(1_000_000).view([("a", "<f8"), ("b", "<f8")])
    noise = write_sample({0: records}, "--key", "a")
    svg = plot(noise.path, "--field a,b --bins 1K --range 0:1,0:1")
    assert (tmp_path / "plot.svg").stat().st_size < 1_500_000
    assert "Up to 4 neighbouring bins are averaged" in caption(svg)
    counts = np.histogram2d(records["a"], records["b"], 512, [(0, 1), (0, 1)])[0]
    assert_map_shows(svg, svg.find(".//g[@class='panel']"), counts / 4, log=False)


def test_many_steps_are_thinned_out(plot, write_sample):
    steps = {10 * i: np.array([(i, i)], [("a", "<f4"), ("b", "<f4")]) for i in range(67)}
    many = write_sample(steps, "--key", "a").path
    svg = plot(many, "--field a,b")
    headings = [panel.findtext("text") for panel in svg.findall(".//g[@class='panel']")]
    assert headings == [f"step {step}" for step in range(0, 670, 60)]
    assert "12 of 67 steps" in caption(svg)
    svg = plot(many, "")
    assert "nothing to draw: 10, 20." in caption(plot(many, "--where 'a < 1 or a > 2' --step :90"))
    assert "64 of 67 steps" in caption(svg) and title(svg.find(".//g[@id='key']"), "y") == "step"


@pytest.mark.parametrize("field", ["x", "x,w"])
@pytest.mark.parametrize(
    "options, note",
    [
        ("--where 'x > 99'", "Records where x > 99. Every bin is empty."),
        ("--bins 1 --key-range 2: --sample 0.5", "2 ≤ energy. A sample of 50%"),
        ("--weight energy", "infinite or NaN"),
        ("--weight 1e305*x", ""),
        ("--weight 5e-324", ""),
        ("--log --where 'x > 1.1 and x < 1.2'", ""),
    ],
)
def test_odd_histograms_have_labelled_axes(plot, sample, field, options, note):
    svg = plot(sample.path, f"--field {field} {options}")
    assert note in caption(svg)
    for axis in svg.findall(".//g[@class='x']") + svg.findall(".//g[@class='y']"):
        assert len(axis.findall("path")) >= 2


def test_users_text_stays_text(plot, write_sample):
    name = "<b>&é"
    odd = write_sample({0: np.ones(2, [(name, "<f4"), ("y", "<f4")])}, "--key", name)
    long = " + ".join(["y"] * 40)
    svg = plot(odd.path, f"--field '{name},{long}' --weight '{name}'")
    assert title(svg, "x") == name and svg.find(".//b") is None
    assert title(svg, "y").endswith("…") and long in caption(svg)


def test_real_output_has_units(plot, replay, sample_data, tmp_path):
    replay(1, sample_data / "warpx", "-o", tmp_path / "beam")
    svg = plot(tmp_path / "beam", "--field z,pz --weight weighting --step last")
    assert (title(svg, "x"), title(svg, "y")) == ("z [m]", "pz [kg m s^-1]")
    assert title(svg.find(".//g[@id='key']"), "y") == "sum of weighting [m^-1] per bin"

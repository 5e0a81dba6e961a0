"""Every block definition in grc/, as Companion reads it."""

import re
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import yaml
from gnuradio import blocks, fsmr, gr
from gnuradio.fsmr.recognition import heads
from gnuradio.grc.core.platform import Platform

from tests.support.desktop import application
from tests.support.devices import WEATHER, record

GRC = Path(__file__).parents[1] / "grc"
DEFINITIONS = {path.name.split(".")[0]: yaml.safe_load(path.read_text()) for path in sorted(GRC.glob("*.block.yml"))}
each_block = pytest.mark.parametrize("key", DEFINITIONS)


@pytest.fixture(scope="module")
def companion():
    platform = Platform(version=gr.version(), prefs=gr.prefs())
    platform.build_library([*platform.config.block_paths, str(GRC)])
    return platform


def placed(companion, key, **values):
    """A block in a new flowgraph, which has the usual `samp_rate`, and what is wrong with it but for its wires."""
    flowgraph = companion.make_flow_graph()
    flowgraph.import_data(companion.parse_flow_graph(""))
    block = flowgraph.new_block(key)
    for name, value in {"id": "block", **values}.items():
        block.params[name].set_value(value)
    flowgraph.rewrite()
    flowgraph.validate()
    return block, [message for _, message in block.iter_error_messages() if "not connected" not in message]


def test_every_block_has_a_definition():
    assert {f"fsmr_{name}" for name in fsmr.__all__ if name.islower()} == set(DEFINITIONS)


@each_block
def test_it_stands_in_the_category_and_documents_its_ports_and_parameters(key):
    definition = DEFINITIONS[key]
    assert definition["category"] == "[FSMR]"
    text = definition["documentation"]
    for kind, heading in (("inputs", "Input:"), ("outputs", "Output:"), ("parameters", "Parameters:")):
        assert kind not in definition or heading in text
    for port in definition.get("inputs", []) + definition.get("outputs", []):
        assert port.get("id", "") in text
    for parameter in definition["parameters"]:
        assert parameter["id"] == "gui_hint" or re.sub(r" \(.*", "", parameter["label"]) in text
        assert parameter["id"] != "head" or set(parameter["options"]) <= set(heads.NAMES)


@each_block
def test_its_defaults_make_a_block_with_its_ports_and_callbacks(key, companion, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    application()
    record(WEATHER).tofile("capture.cf32")
    block, errors = placed(companion, key, **({"path": "capture.cf32"} if key == "fsmr_recording_source" else {}))
    assert not errors
    names = {"self": SimpleNamespace(top_layout=Mock()), "samp_rate": 32000}
    make = f"self.block = {block.templates.render('make')}"
    exec("\n".join([block.templates.render("imports"), make, *block.get_callbacks()]), names)
    made, graph = names["self"].block, gr.top_block()
    for ports, signature in (
        (block.active_sinks, made.input_signature()),
        (block.active_sources, made.output_signature()),
    ):
        assert sum(port.domain == "stream" for port in ports) == signature.max_streams()
    debug = blocks.message_debug()
    for port in block.active_sources:
        if port.domain == "message":
            graph.msg_connect(made, port.key, debug, "store")  # refuses a port that is not there


@pytest.mark.parametrize("key", [key for key in DEFINITIONS if "samp_rate" in str(DEFINITIONS[key]["parameters"])])
def test_a_negative_rate_is_caught_before_it_runs(key, companion):
    assert placed(companion, key, samp_rate="-1")[1]


@pytest.mark.parametrize("head", [*heads.NAMES, "newer"])
def test_a_head_may_be_chosen_or_typed(head, companion):
    block, errors = placed(companion, "fsmr_classifier", head=head)
    assert not errors
    assert f"head='{head}'" in block.templates.render("make")

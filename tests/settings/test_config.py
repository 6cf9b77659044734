from typing import get_args

import pytest
import yaml

from kvote import InputError, reference
from kvote.cluster.grid import ALGORITHMS
from kvote.geometry.distances import METRICS
from kvote.indices.scores import CRITERIA
from kvote.settings.config import Config, built_in, load_yaml
from kvote.settings.protocol import AlgorithmName, CriterionName, MetricName, Preparing
from places import ROOT


def resolved(text):
    return Config.checked(yaml.safe_load(text))


def with_protocol(text):
    return f"datasets: {{a: {{expression: x, protocols: {{discover: {text}}}}}}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "{sead: 1, datasets: {a: {expression: x}}}",
            "`sead` is not a setting. Did you mean `seed`",
        ),
        ("datasets: {a: {expresion: x}}", "`datasets.a.expresion`"),
        ("datasets: {a: {Expression: x}}", "Did you mean `expression`"),
        ("datasets: {a: }", "`datasets.a.expression` is required"),
        ("datasets: {}", "`datasets`"),
        ("datasets: {../up: {expression: x}}", "'../up'"),
        ("datasets: {'..': {expression: x}}", "'..'"),
        ('datasets: {"a\\n": {expression: x}}', "`datasets`"),
        ("datasets: {a: {expression: x}, A: {expression: x}}", "only in case"),
        ("datasets: {a: {expression: x, protocols: [raza]}}", "no protocol `raza`"),
        ("{k_per_job: 0, datasets: {a: {expression: x}}}", "`k_per_job` cannot be 0"),
        (with_protocol("{k: 1}"), "discover.k` cannot be 1"),
        (with_protocol("{k: {max: ten}}"), "k.max` cannot be 'ten'"),
        (with_protocol("{k: {min: 6, max: 4}}"), "min 6 above max 4"),
        (with_protocol("{genes: {t_tset: 0.05}}"), "Did you mean `t_test`"),
        (with_protocol("{algorithms: [kmean]}"), "Did you mean `kmeans`"),
        (with_protocol("{max_missing: .nan}"), "max_missing"),
        (with_protocol("{null_replicates: 5}"), "at least 19"),
        (with_protocol("{algorithms: [som], metric: pearson}"), "`som` cannot use the `pearson`"),
        (with_protocol("{indices: [pac], resamples: 0}"), "`pac` needs resamples"),
        (
            "{datasets: {a: {expression: x}}, protocols: {p: {extends: q}, q: {extends: p}}}",
            "circle",
        ),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError) as error:
        resolved(text)
    assert message in str(error.value)


def test_protocols_extend_and_are_overridden_for_one_dataset():
    config = resolved("""
        protocols:
          raza2014: {kmeans_starts: 3}
          mine: {extends: raza2014_ttest, k: {max: 5}}
        datasets:
          2020: {expression: x, samples: , protocols: [mine]}
          b:
            expression: x
            protocols:
              mine: {genes: {file: list.txt}}
              discover: {k: 4}
              other: {extends: discover, resamples: 7}
    """)
    runs = {name: protocol.part(type(protocol)) for name, protocol in config.runs.items()}
    mine = runs["2020", "mine"]
    assert (mine["kmeans_starts"], mine["genes"]) == (3, {"t_test": 0.05})
    assert mine["k"] == {"min": 2, "max": 5}
    assert runs["b", "mine"] == mine | {"genes": {"file": "list.txt"}}
    assert (runs["b", "discover"]["k"], runs["b", "other"]["k"]) == (4, {"min": 2})


def test_a_key_given_twice_is_refused(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("datasets:\n  a: {expression: x}\n  a: {expression: y}\n")
    with pytest.raises(InputError, match="line 3: `a` is given twice"):
        load_yaml(path)


def test_the_papers_pin_their_preparation():
    steps = set(Preparing.keys())
    only_with_a_log = {"floor", "offset", "normalise_depth"}
    for name in ("bolshakova2006", "raza2014"):
        assert steps - built_in()[name].model_fields_set == only_with_a_log | {"subset", "labels"}


def test_every_name_has_its_function():
    for names, registry in (
        (AlgorithmName, ALGORITHMS),
        (CriterionName, CRITERIA),
        (MetricName, METRICS),
    ):
        assert list(get_args(names)) == list(registry)


def test_the_config_takes_what_python_takes():
    entry = resolved("datasets: {a: {expression: x, format: CSV, class: 2020}}").datasets["a"]
    assert (entry.format, entry.class_) == ("delimited", "2020")


def test_the_first_releases_config_still_opens():
    assert len(Config.checked(load_yaml(ROOT / "tests/fixtures/released/config-1.yaml")).runs) == 20


def test_the_settings_page_follows_the_schema():
    page = (ROOT / "config" / "README.md").read_text()
    assert reference.rewritten(page) == page, "run `make docs`"
    assert reference.SCHEMA.read_text() == reference.schema(), "run `make docs`"


def test_a_number_may_have_an_exponent():
    assert (
        resolved(with_protocol("{genes: {t_test: 1e-3}}")).runs["a", "discover"].genes.t_test
        == 0.001
    )

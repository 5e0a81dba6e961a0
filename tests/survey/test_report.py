import gzip
from dataclasses import replace

import numpy as np
import pytest
from gnuradio.fsmr import FsmrError
from gnuradio.fsmr.survey import report as reporting
from gnuradio.fsmr.survey.emitters import period
from gnuradio.fsmr.survey.report import Selection, make_report

from tests.support.logs import HOUR, START, heard, listening, write_log

ALL = Selection()


def sensor(times=range(0, 600, 30), **changes):
    return heard("2FSK", "fsk", 433.9e6, 40e3, times, **changes)


def by_label(report):
    return {emitter.label: emitter for emitter in report.emitters}


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    """Four hours, with the sensor down for the second. The doorbell first rings in the last."""
    up = [time for time in range(10, 4 * HOUR, 48) if not HOUR <= time < 2 * HOUR]
    events = [
        *sensor(up[::4], symbol_rate=9600.0, snr_db=20.0),
        *heard("GFSK", "fsk", 433.9e6, 40e3, sorted({*up} - {*up[::4]})),
        *heard("FM", "analog", 434.1e6, 10e3, [100, 3 * HOUR], seconds=540),
        *heard("FM", "analog", 434.1125e6, 10e3, [200]),
        *heard("doorbell", "amplitude", 433.9e6, 30e3, [3.5 * HOUR, 3.7 * HOUR], taught=True),
        *heard("noise", None, 433.92e6, 1e6, [0, 50]),
    ]
    statuses = listening(0, HOUR) + listening(2 * HOUR, 4 * HOUR, source="roof/2")
    return write_log(tmp_path_factory.mktemp("day") / "events.jsonl", events, statuses)


def test_events_are_grouped_by_frequency_bandwidth_and_family(day):
    report = make_report([day], ALL)
    assert sorted((e.label, e.count) for e in report.emitters) == [("FM", 1), ("FM", 2), ("GFSK", 225), ("doorbell", 2)]
    found = by_label(report)["GFSK"]
    assert found.labels == {"GFSK": 168, "2FSK": 57}
    assert (found.frequency, found.bandwidth) == (pytest.approx(433.9e6, abs=1e3), pytest.approx(42e3, rel=0.05))
    assert (found.first_seen, found.last_seen) == pytest.approx((START + 10, START + 14362.1), abs=1e-3)
    assert (found.period_s, found.symbol_rate, found.snr_db) == pytest.approx((48, 9600, 20))


def test_the_share_of_time_is_of_the_time_that_was_watched(day):
    busiest = max(make_report([day], ALL).emitters, key=lambda emitter: emitter.on_air_s)
    assert busiest.share == pytest.approx(2 * 540 / (3 * HOUR))


def test_a_sensor_that_was_down_leaves_a_gap(day):
    report = make_report([day], ALL)
    assert [(gap.sensor, gap.start - START, gap.stop - START) for gap in report.gaps] == [("roof", HOUR, 2 * HOUR)]
    assert [(w.frequency, w.analysed_s, w.noise_db) for w in report.coverage] == [(433.92e6, 3 * HOUR, -40)]


def test_new_is_what_came_late_or_after_since(day):
    assert [e.label for e in make_report([day], ALL).emitters if e.new] == ["doorbell"]
    assert not any(e.new for e in make_report([day], Selection(since=START + 3.6 * HOUR)).emitters)
    recent = by_label(make_report([day], Selection(since=START + 3 * HOUR)))
    assert {label: (e.count, e.new) for label, e in recent.items()} == {
        "GFSK": (75, False),
        "FM": (1, False),
        "doorbell": (2, True),
    }
    assert recent["FM"].first_seen == START + 100


def test_bands_and_labels_select(day):
    def labels(**selection):
        return sorted(e.label for e in make_report([day], Selection(**selection)).emitters)

    assert labels(bands=((434.0e6, 434.105e6),)) == ["FM"]
    assert labels(labels=("2fsk", "Doorbell")) == ["GFSK", "doorbell"]
    assert labels(labels=("analog",)) == ["FM", "FM"]
    empty = make_report([day], Selection(bands=((868e6, 869e6),)))
    assert (empty.events, empty.coverage, empty.gaps) == (0, [], [])
    assert make_report([day], Selection(since=START + 9 * HOUR), activity=True).events == 0


def test_the_picture_shows_when_an_emitter_was_on(day):
    report = make_report([day], Selection(bands=((434.0e6, 434.105e6),)), activity=True)
    assert report.activity == [(0, 100 // 24, 640 // 24 + 1), (0, 450, (3 * HOUR + 540) // 24 + 1)]


def test_a_signal_reported_several_times_counts_once_even_without_its_last_report(tmp_path):
    ended, cut_off = sensor([0, 100], seconds=5)
    early = [replace(each, final=False, sample_count=n * 10**6) for each in (ended, cut_off) for n in (1, 3, 2)]
    another_run = replace(ended, source="roof/2", time=START + 200.0)
    logs = [
        write_log(tmp_path / "a.jsonl", [replace(early[0], label="CW", family="carrier"), *early]),
        write_log(tmp_path / "b.csv", [ended, another_run]),
        write_log(tmp_path / "copy.jsonl", [ended]),
    ]
    assert [(e.label, e.count, e.on_air_s) for e in make_report(logs, ALL).emitters] == [("2FSK", 3, 5 + 3 + 5)]


def test_what_a_sensor_hears_as_soon_as_it_starts_or_retunes_is_not_new(tmp_path):
    late = range(3 * HOUR, 4 * HOUR, 600)
    events = sensor() + sensor(late, source="mast/1") + heard("CSS", "chirp", 868.1e6, 125e3, late)
    statuses = listening(0, 3 * HOUR) + listening(3 * HOUR, 4 * HOUR, frequency=868e6)
    report = make_report([write_log(tmp_path / "a.jsonl", events, statuses)], ALL)
    assert sorted((e.sensor, e.label, e.new) for e in report.emitters) == [
        ("mast", "2FSK", False),
        ("roof", "2FSK", False),
        ("roof", "CSS", False),
    ]
    assert [(gap.frequency, gap.start - START, gap.stop - START) for gap in report.gaps] == [
        (433.92e6, 3 * HOUR, 4 * HOUR)
    ]


def test_hopping_leaves_no_gaps_but_a_stalled_radio_does(tmp_path):
    hopping = [each for n in range(3) for each in listening(n, 600, frequency=1e8 * (n + 1), analysed_s=20.0)]
    stalled = listening(0, 600, source="mast/1")
    stalled[3:6] = listening(180, 360, source="mast/1", analysed_s=0.0, skipped_s=60.0)
    report = make_report([write_log(tmp_path / "a.csv", [], hopping + stalled)], ALL)
    assert [(gap.sensor, gap.start - START, gap.stop - START) for gap in report.gaps] == [("mast", 180, 360)]


@pytest.mark.parametrize("rounds", [1, 6])
def test_a_slow_sweep_leaves_no_gaps(tmp_path, rounds):
    visits = [(1.5 * visit, 4e8 + 2e6 * (visit % 80)) for visit in range(80 * rounds)]
    statuses = [each for at, hop in visits for each in listening(at, at + 1, frequency=hop, analysed_s=1.0)]
    assert not make_report([write_log(tmp_path / "a.jsonl", [], statuses)], ALL).gaps


def test_recordings_under_one_path_all_count_but_a_second_scan_does_not(tmp_path):
    events = [replace(each, source=None, file="-", id=0, time=None) for each in sensor()]
    assert make_report([write_log(tmp_path / "a.jsonl", events + events[:5])], ALL).events == len(events)


def test_a_log_brings_its_earlier_days_and_a_folder_all_its_logs(tmp_path):
    folder = tmp_path / "it's [a]*b=c"
    folder.mkdir()
    log = write_log(folder / "events.jsonl", sensor([0]))
    earlier = write_log(tmp_path / "earlier.jsonl", sensor([1, 2]))
    (folder / "events-2023-11-14.jsonl.gz").write_bytes(gzip.compress(earlier.read_bytes()))
    write_log(folder / "other.csv", sensor([3]))
    (folder / "settings.json").write_text('{"gain": 30}')
    assert [make_report(paths, ALL).events for paths in ([log], [folder], [log, folder])] == [3, 4, 4]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_torn_lines_are_left_out_with_a_warning(tmp_path, suffix, caplog):
    log = write_log(tmp_path / f"a{suffix}", sensor([0, 1, 2]))
    log.write_bytes(log.read_bytes()[: -200 if suffix == ".jsonl" else -70])
    assert make_report([write_log(log, sensor([3, 4]))], ALL).events == 4
    assert "torn or unreadable lines: 1" in caplog.text


def test_impossible_values_are_left_out_with_a_warning(tmp_path, caplog):
    faults = {"sample_count": 10**18}, {"sample_rate": 0.0}, {"bandwidth": -1.0}, {"frequency": 1e300}, {"label": None}
    events = [replace(each, **fault) for each, fault in zip(sensor(), [{}, *faults], strict=False)]
    report = make_report(
        [write_log(tmp_path / "a.jsonl", events, listening(0, 60, skipped_s=1e12))], ALL, activity=True
    )
    assert (report.events, report.coverage) == (1, [])
    assert "unreadable lines: 5" in caplog.text


def test_a_csv_log_that_a_spreadsheet_saved_reads_the_same(tmp_path):
    log = write_log(tmp_path / "a.csv", heard("=door", "amplitude", 433.9e6, 30e3, range(0, 90, 9), taught=True))
    saved = tmp_path / "b.csv"
    text = log.read_text().replace(",", ";").replace(".", ",").replace(",000000Z", "Z").replace("true", "TRUE")
    saved.write_text(text.replace("label", "Label", 1), encoding="utf-8-sig")
    assert make_report([saved], ALL) == make_report([log], ALL)
    assert make_report([saved], ALL).emitters[0].label == "=door"


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(",", ", "),
        lambda text: "sep=,\n" + text,
        lambda text: "Roof, week 3\n\n" + text,
        lambda text: ("Roof, week 3\n\n" + text).replace("\n", "\r\n"),
        lambda text: text.replace("sample_rate", "Sample Rate"),
    ],
)
def test_a_csv_log_that_was_edited_reads_the_same(tmp_path, edit):
    log, edited = write_log(tmp_path / "a.csv", sensor()), tmp_path / "b.csv"
    edited.write_bytes(edit(log.read_text()).encode())
    assert make_report([edited], ALL) == make_report([log], ALL)


def test_a_log_whose_times_a_spreadsheet_rewrote_is_refused(tmp_path):
    log = write_log(tmp_path / "a.csv", sensor())
    log.write_text(log.read_text().replace("2023-11-15T", "11/15/2023 "))
    with pytest.raises(FsmrError, match=r"a\.csv: none of 20 lines"):
        make_report([log], ALL)


def test_a_time_with_a_zone_is_brought_to_utc(tmp_path):
    log = write_log(tmp_path / "a.jsonl", sensor([0]))
    log.write_text(log.read_text().replace("T00:00:00.000000Z", "T02:00:00+02:00"))
    assert make_report([log], ALL).start == START


def test_recordings_without_a_time_or_a_frequency_are_counted(tmp_path, caplog):
    events = [replace(each, source=None, file="a.cu8", time=None, frequency=None) for each in sensor()]
    log = write_log(tmp_path / "a.jsonl", [*events, replace(events[0], file="b.cu8", sample_rate=None)])
    report = make_report([log], ALL, activity=True)
    (found,) = report.emitters
    assert (found.sensor, found.count, found.frequency, found.frequency_offset) == ("recordings", 20, None, -1000)
    assert (report.start, found.first_seen, found.share, found.period_s, found.new) == (None, None, None, None, False)
    assert "without a sample rate: 1" in caplog.text


def test_events_of_emitters_beyond_the_limit_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "MOST_EMITTERS", 2)
    events = [each for n in range(1, 5) for each in heard("CW", "carrier", n * 1e6, 100, range(n))]
    report = make_report([write_log(tmp_path / "a.jsonl", events)], ALL)
    assert (report.events, report.unlisted_events) == (4 + 3, 2 + 1)


@pytest.mark.parametrize("content", [None, b"time,value\n1,2\n", b"\x1f\x8b\x08damaged", '{"id": 1}'.encode("utf-16")])
def test_what_is_no_log_is_refused_by_name(tmp_path, content):
    if content:
        (tmp_path / "a.jsonl").write_bytes(content)
    with pytest.raises(FsmrError, match=r"a\.jsonl: .*; "):
        make_report([tmp_path / "a.jsonl"], ALL)


def test_a_compressed_day_that_is_cut_short_is_named(tmp_path):
    log = write_log(tmp_path / "a.jsonl", sensor(range(1000)))
    (tmp_path / "a-2023-11-14.jsonl.gz").write_bytes(gzip.compress(log.read_bytes())[:-999])
    with pytest.raises(FsmrError, match=r"a-2023-11-14\.jsonl\.gz: damaged"):
        make_report([log], ALL)


def test_a_period_survives_missed_reports_and_bursts_of_repeats():
    rng = np.random.default_rng(0)
    beats = 57.0 * np.flatnonzero(rng.random(60) < 0.8) + 1e9
    assert period(beats + rng.normal(0, 0.3, len(beats))) == pytest.approx(57, rel=0.01)
    assert period((beats[:, None] + 0.12 * np.arange(5)).ravel()) == pytest.approx(57)


def test_events_at_random_or_few_have_no_period():
    rng = np.random.default_rng(1)
    assert [period(np.sort(rng.random(count))) for count in (0, 4, 8, 30, 200) for _ in range(40)] == [None] * 200
    assert period(np.zeros(9)) is None

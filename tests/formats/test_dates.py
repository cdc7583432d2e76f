import io
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest

from ontograft.errors import InputError
from ontograft.formats.convert import convert
from ontograft.formats.dates import AmbiguousDate
from ontograft.formats.mentions import read_mentions
from ontograft.formats.reading import Reading, job

DAY = date(2026, 3, 4)
OTHER = date(2026, 4, 3)


def dated(*dates):
    return [{"text": "It fell.", "trigger": "fell", "date": written} for written in dates]


def days(source, notes=None, **options):
    with job(Reading(**options), ([] if notes is None else notes).append) as context:
        context.raw = []
        list(read_mentions(source, "pile", context))
        return {written: date.fromordinal(day) for written, day in context.days().items()}


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-04",
        "2026-3-4",
        "2026/03/04",
        "2026.03.04 9:05",
        "2026-03-04T23:59:59.123456-08:00",
        "2026-03-04 10:00:00 UTC",
        "20260304",
        "20260304.0",
        "20260304T101500Z",
        "20260304101500",
        "4 March 2026",
        "4th of March, 2026",
        "04-MAR-2026",
        "04MAR2026",
        "Mar. 4, 2026",
        "Wednesday, March 4, 2026 at 3:07 p.m. EST",
        "Wed, 04 Mar 2026 10:00:00 +0100",
        "Wed, 4 Mar 2026 10:00:00 -0500 (EST)",
        "Wed Mar 04 10:00:00 +0000 2026",
        "2026年3月4日",
        "1772618400",
        "1772618400.25",
        "1772618400000",
    ],
)
def test_ways_to_write_one_day(written):
    assert days(dated(written)) == {written: DAY}


def test_a_month_or_a_year_means_its_first_day():
    by_date = days(dated("2026-09", "Sept 2026", "September 2026", "09/2026", "202609", 2026))
    assert by_date.pop("2026") == date(2026, 1, 1)
    assert list(by_date.values()) == [date(2026, 9, 1)] * 5


def test_dates_of_workbooks_and_parquet(files):
    book = openpyxl.Workbook()
    for row in (["text", "trigger", "date"], ["It fell.", "fell", DAY], ["It fell.", "fell", datetime(2026, 3, 4, 9)]):
        book.active.append(row)
    book.save(files.folder / "m.xlsx")
    assert days(files.folder / "m.xlsx") == {"2026-03-04": DAY, "2026-03-04T09:00:00": DAY}
    pl.DataFrame(dated(datetime(2026, 3, 4, 9))).write_parquet(files.folder / "m.parquet")
    assert days(files.folder / "m.parquet") == {"2026-03-04T09:00:00": DAY}


def test_raw_text_has_dates_too():
    assert days([{"text": "It fell. It broke.", "date": "4 Mar 2026"}]) == {"4 Mar 2026": DAY}


def test_an_ambiguous_date_is_refused_with_its_place_and_both_readings(files):
    path = files.write("m.jsonl", dated("2026-01-30", "03/04/2026", "05/05/2026"))
    with pytest.raises(AmbiguousDate) as caught:
        days(path)
    assert str(caught.value) == (
        f"{path}:2: The date '03/04/2026' could be 3 April 2026 (dmy) or 4 March 2026 (mdy). "
        "Give --date-order dmy or mdy, or write dates as 2026-03-04."
    )
    assert days(path, date_order="dmy")["03/04/2026"] == OTHER
    assert days(path, date_order="mdy")["03/04/2026"] == DAY


@pytest.mark.parametrize(
    "dates",
    [
        ["03.04.2026 10:00"],
        ["13/04/26"],
        ["04-Mar-26"],
        ["260304"],
        ["03042026"],
        [46085],
        [2026030410],
        ["03/04/2026", "25 March 2026"],
        ["03/04/2026", "13/04/2026", "04/13/2026"],
        ["03/04/2026", "31/02/2026"],
    ],
)
def test_nothing_is_guessed(dates):
    with pytest.raises(AmbiguousDate, match=str(dates[0])):
        days(dated(*dates))


@pytest.mark.parametrize(
    ("written", "proof", "day"),
    [("03/04/2026", "13/04/2026", OTHER), ("03/04/2026", "4/13/2026 9:00", DAY), ("03/04/26", "31/12/99", OTHER)],
)
def test_another_date_of_the_file_may_prove_the_order(written, proof, day):
    assert days(dated(written, proof))[written] == day


def test_one_file_proves_nothing_about_another(files):
    british = files.write("uk.jsonl", dated("13/04/2026", "03/04/2026"))
    with pytest.raises(AmbiguousDate, match=r"open.jsonl:1"):
        days([british, files.write("open.jsonl", dated("03/04/2026"))])
    with pytest.raises(AmbiguousDate, match="2026-03-04 in this file and 2026-04-03 in another"):
        days([british, files.write("us.jsonl", dated("04/13/2026", "03/04/2026"))])


def test_a_date_that_contradicts_the_option_is_reported():
    notes = []
    assert days(dated("04/13/2026"), notes, date_order="dmy") == {"04/13/2026": date(2026, 4, 13)}
    assert "do not fit --date-order dmy" in notes[0]
    with pytest.raises(InputError, match="dmy, mdy, ymd"):
        Reading(date_order="british")


def test_unreadable_dates_are_left_out_with_one_notice():
    notes = []
    assert days(dated("last week", "2026-02-30", "10:00", "March 4", "7", "2026-03-04"), notes) == {"2026-03-04": DAY}
    assert notes == [
        "Dates that cannot be read were taken as missing (5 cases, the first: 'last week' at pile, record 1)."
    ]


def test_a_job_that_needs_no_days_keeps_dates_as_written():
    convert(dated("03/04/2026"), "jsonl", out := io.BytesIO())
    assert b'"date":"03/04/2026"' in out.getvalue()

//! Numbers, dates and labels as times; bins and ranges.

use crate::{check_refusal, read, times};

fn list(stamps: &[impl AsRef<str>]) -> String {
    stamps.iter().fold("time;source;target\n".to_owned(), |text, stamp| text + stamp.as_ref() + ";a;b\n")
}

#[track_caller]
fn check(stamps: &[&str], json: &str, expected: &[&str]) {
    assert_eq!(times(&read(list(stamps), json).unwrap()), expected, "{stamps:?}");
}

#[test]
fn every_spelling_of_a_date_is_the_same_day() {
    for date in [
        "2021-03-15",
        "2021/3/15 23:59",
        "15/03/2021",
        "3/15/21 11:59 PM",
        "15.03.21",
        "15-Mar-21",
        "March 15th, 2021",
        "Mon, 15 Mar 2021 10:00:00 GMT",
        "2021-03-14T23:30:00.5-01:00",
        "20210315",
        "1615800000",
        "1615800000000",
    ] {
        check(&[date], r#""bin": "1d""#, &["2021-03-15"]);
    }
}

#[test]
fn day_and_month_are_never_guessed() {
    let unclear = ["01/02/2021", "02/01/2021"];
    check_refusal(list(&unclear), "", "--times day-first");
    check(&unclear, r#""times": "day-first""#, &["02/01/2021", "01/02/2021"]);
    check(&unclear, r#""times": "month-first""#, &unclear);
    check(&["01/02/2021", "13/01/2021"], "", &["13/01/2021", "01/02/2021"]);
    check_refusal(list(&["21-03-15", "21-03-16"]), "", "--times year-first");
    check_refusal(list(&["2021-02-28", "2021-02-30"]), "", "\"2021-02-30\" is not a date");
}

#[test]
fn labels_keep_the_order_of_the_file_unless_they_count() {
    check(&["E40", "E120", "0M", "E40"], "", &["E40", "E120", "0M"]);
    check(&["week 1", "week 10", "week 2"], "", &["week 1", "week 2", "week 10"]);
    check(&["10", "9", "9.0"], "", &["9", "10"]);
}

#[test]
fn bins_start_at_multiples_and_empty_ones_are_not_snapshots() {
    check(&["-1", "19", "20", "95"], r#""bin": 20"#, &["-20", "0", "20", "80"]);
    check(&["0.29", "0.3"], r#""bin": 0.1"#, &["0.2", "0.3"]);
    check(&["31220", "32400"], r#""bin": "20m""#, &["31200", "32400"]);
    check(&["2021-03-14", "2021-03-15"], r#""bin": "1w""#, &["2021-03-08", "2021-03-15"]);
    check(&["2020-12-31", "2021-02-01"], r#""bin": "3mo""#, &["2020-10", "2021-01"]);
    check_refusal(list(&["2021-03-14"]), r#""bin": 7"#, "7d");
}

#[test]
fn a_range_includes_both_ends_in_full() {
    check(&["1", "2", "3", "4"], r#""from": 2, "to": 3"#, &["2", "3"]);
    let dates = ["2021-02-28 10:00", "2021-03-31 23:00", "2021-04-01 00:00"];
    check(&dates, r#""from": "2021-03", "to": "2021-03""#, &dates[1..2]);
    check(&["E40", "E120", "0M"], r#""from": "E120""#, &["E120", "0M"]);
    check_refusal(list(&dates), r#""from": 2022"#, "the times run from 2021-02-28");
}

#[test]
fn single_events_get_a_round_width_and_lose_their_strays() {
    let mut stamps: Vec<String> = (0..400).map(|event| (1_600_000_000 + 3000 * event).to_string()).collect();
    stamps.push("0".to_owned());
    let reading = read(list(&stamps), "").unwrap();
    assert_eq!(reading.account.bin.unwrap().to_string(), "6h");
    assert_eq!((times(&reading)[0], reading.account.out_of_range), ("2020-09-13 12:00", 1));
    assert_eq!(times(&read(list(&stamps), r#""from": 0, "bin": "1y""#).unwrap()), ["1970", "2020"]);
}

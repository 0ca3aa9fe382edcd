use blockshift_network::binning::{Bin, Unit};

fn bin(text: &str) -> Bin {
    text.parse().unwrap()
}

#[test]
fn widths_are_parsed_and_shown_again() {
    for text in ["1200", "0.5", "30s", "20m", "2h", "1d", "1w", "3mo", "10y"] {
        assert_eq!(bin(text).to_string(), text);
    }
    assert_eq!([bin("20 min"), bin("month")], [bin("20m"), bin("1mo")]);
    assert!(
        ["0", "-1", "nan", "inf", "0d", "1M", "1.5h", ""].iter().all(|text| text.parse::<Bin>().is_err())
    );
}

#[test]
fn periods_follow_the_calendar_on_both_sides_of_1970() {
    // Saturday 29 February 2020 at 13:47, and the last second of 1969.
    for (time, starts) in [
        (1_582_984_020.0, ["2020-02-29 13:40", "2020-02-24 00:00", "2020-01-01 00:00", "2020-01-01 00:00"]),
        (-1.0, ["1969-12-31 23:40", "1969-12-29 00:00", "1969-10-01 00:00", "1960-01-01 00:00"]),
    ] {
        let start = |bin: Bin| Unit::Minute.label(bin.start(bin.position(time)));
        assert_eq!(["20m", "1w", "3mo", "10y"].map(bin).map(start), starts);
    }
}

#[test]
fn round_widths_are_the_next_customary_ones() {
    assert_eq!([0.03, 1.0, 730.0].map(Bin::round_number), ["0.05", "1", "1000"].map(bin));
    assert_eq!([700.0, 1e5, 5e7].map(Bin::round_period), ["20m", "1w", "2y"].map(bin));
}

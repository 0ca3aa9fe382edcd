//! The entry point that takes JSON, and results that are read back from theirs.
//!
//! These tests are here because this crate is not optimised, and so compiles the readers of JSON quickly.

use std::path::PathBuf;

use blockshift::changepoint::{Kind, Period, Window};
use blockshift::input::Input;
use blockshift::job::{Answer, Job, Keywords, Request};
use blockshift::mfm::Beta;
use blockshift::simulate::SimulateOptions;
use blockshift::{Detector, Outcome, Run, Saved};
use serde::Serialize;
use serde::de::DeserializeOwned;

fn job(name: &str, options: &str) -> Job {
    Request::from_json(name, options).unwrap().job
}

#[test]
fn options_are_written_as_in_the_settings_or_as_the_command_takes_them() {
    let expected = Job::Detect(Detector {
        at: vec!["5".into(), "7.5".into()],
        kinds: vec![Kind::Ties, Kind::Activity],
        window: Some(Window::Width(3)),
        period: Period::Steps(7),
        ..Detector::default().k(4).level(0.01)
    });
    for options in [
        r#"{"at": ["5", "7.5"], "kinds": ["ties", "activity"], "window": 3, "period": 7, "k": 4, "level": 0.01}"#,
        r#"{"at": "5,7.5", "kinds": "ties,activity", "window": "3", "period": "7", "k": "4", "level": "0.01"}"#,
        r#"{"at": [5, 7.5], "kinds": "ties,activity", "window": 3, "period": 7, "k": 4, "level": 1e-2, "null": null}"#,
    ] {
        assert_eq!(job("detect", options), expected);
    }
    let Job::Communities(options, None) = job("communities", r#"{"beta": "2,3"}"#) else { panic!() };
    assert_eq!(options.mfm.beta, Some(Beta(2.0, 3.0)));

    let request =
        Request::from_json("inspect", r#"{"columns": {"time": 1, "source": "a"}, "seed": 9}"#).unwrap();
    assert_eq!((request.reading.columns, request.running.seed), ("time=1,source=a".parse().ok(), 9));
    let mut keywords: Keywords = r#"{"moves": {"10": 15}, "outliers": 3}"#.parse().unwrap();
    let plan = keywords.take::<SimulateOptions>().unwrap().plan;
    assert_eq!((plan.moves[0].index, plan.moves[0].value, plan.outliers), (10, 15, vec![3]));
}

#[test]
fn a_refusal_names_the_option_and_what_it_takes() {
    for (name, options, expected) in [
        (
            "detect",
            r#"{"min_segmnt": 3}"#,
            "no option \"min_segmnt\" here\nhint: did you mean `min_segment`?",
        ),
        ("trend", r#"{"truth": "a.csv"}"#, "no option \"truth\""),
        ("detect", r#"{"k": -1}"#, "invalid value -1 for `k`: expected a whole number"),
        ("detect", r#"{"k": 2.5}"#, "invalid value 2.5 for `k`: expected a whole number"),
        ("detect", r#"{"level": "low"}"#, "for `level`: expected a number"),
        ("detect", r#"{"kinds": "tie"}"#, "for `kinds`: expected one of \"activity\""),
        ("detect", r#"{"bin": "1 fortnight"}"#, "is not a bin width"),
        ("detect", "[1]", "not a JSON object"),
        ("analyse", "{}", "no job called \"analyse\""),
    ] {
        let refusal = Request::from_json(name, options).unwrap_err().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

fn reads_back<O: Serialize + DeserializeOwned, F: Serialize + DeserializeOwned>(outcome: &Outcome<O, F>) {
    let json = serde_json::to_string(outcome).unwrap();
    let saved: Saved<O, F> = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&saved).unwrap(), json);
}

#[test]
fn every_result_reads_back_from_its_json() {
    let cohort = r#"{"manifest": true, "samples": true}"#;
    for (name, file, options) in [
        ("analyze", "contacts.csv", "{}"),
        ("analyze", "recording.csv", r#"{"samples": true}"#),
        ("analyze", "cohort.csv", cohort),
        ("detect", "contacts.csv", r#"{"method": "et", "permutations": 39, "to": "2024-03"}"#),
        ("outliers", "contacts.csv", "{}"),
        ("trend", "contacts.csv", "{}"),
        ("trend", "expression.csv", r#"{"samples": true}"#),
        ("communities", "contacts.csv", r#"{"truth": "../../fixtures/contacts-truth.csv"}"#),
        ("communities", "contacts.csv", r#"{"method": "mfm", "to": "2024-01-08"}"#),
        ("compare", "cohort.csv", cohort),
        ("compare", "contacts.csv", r#"{"periods": ["2024-01..2024-02", "2024-05"]}"#),
        ("inspect", "contacts.csv", r#"{"bin": "1mo"}"#),
    ] {
        let (request, run) = (Request::from_json(name, options).unwrap(), Run::default());
        let input =
            Input::read(&[PathBuf::from("../../fixtures").join(file)], &request.reading, &run).unwrap();
        match request.job.perform(&input, &run).unwrap() {
            Answer::Analysis(outcome) => reads_back(&outcome),
            Answer::Detection(outcome) => reads_back(&outcome),
            Answer::Outliers(outcome) => reads_back(&outcome),
            Answer::Trend(outcome) => reads_back(&outcome),
            Answer::Communities(outcome) => reads_back(&outcome),
            Answer::Groups(outcome) => reads_back(&outcome),
            Answer::Periods(outcome) => reads_back(&outcome),
            Answer::Inspection(outcome) => reads_back(&outcome),
        }
    }
}

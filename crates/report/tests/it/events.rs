//! Every place that tells an event tells the same.

use blockshift::analyze::analyze;
use blockshift::sbm::simulate::Simulation;
use blockshift::{Detector, Run};
use blockshift_report::words::{percent, rounded};
use blockshift_report::{Files, Report, files};
use serde_json::Value;

/// Eight nodes change community at snapshot 10, and sixteen at snapshot 20.
fn saved() -> (String, Files) {
    let simulation = Simulation::default().nodes(60).k(3).snapshots(30).within(0.5).between(0.05);
    let input = simulation.moves(10, 8).moves(20, 16).draw(&Run::default()).unwrap().0.into();
    let outcome = analyze(&input, &Detector::default().permutations(199), &Run::default()).unwrap();
    (outcome.text(), files(&outcome).unwrap())
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap_or_else(|| panic!("no {start}")).1.split(end).next().unwrap()
}

/// The words that a reader sees, with one space between them.
fn words(markup: &str) -> String {
    let texts = markup.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    format!(" {} ", texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
}

/// The cells of one column, in the rows of a time.
fn cells(file: &[u8], time: &str, column: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(file);
    let column = reader.headers().unwrap().iter().position(|name| name == column).unwrap();
    reader
        .records()
        .map(Result::unwrap)
        .filter(|row| &row[0] == time)
        .map(|row| row[column].to_owned())
        .collect()
}

#[test]
fn an_event_has_the_same_time_size_and_counts_everywhere() {
    let (summary, files) = saved();
    let text = |name: &str| String::from_utf8(files[name].clone()).unwrap();
    let (json, page): (Value, _) = (serde_json::from_str(&text("result.json")).unwrap(), text("report.html"));
    let changes = json["change_points"].as_array().unwrap();
    assert_eq!(changes.len(), 2);
    for (step, rank, time, planted) in [(0, 2, "10", 8), (1, 1, "20", 16)] {
        let (change, point) = (&changes[step], &json["turning_points"][rank - 1]);
        assert_eq!([&change["time"], &point["time"]], [time; 2]);
        assert_eq!(change["size"], point["size"]);
        let nodes = change["nodes"].as_array().unwrap();
        let movers = nodes.iter().filter(|node| node["moved"] == true).count();
        assert!((planted - 2..=planted).contains(&movers));

        let [size, p_value] = ["size", "p_value"].map(|field| change[field].as_f64().unwrap());
        for table in ["changes.csv", "turning-points.csv"] {
            assert_eq!(cells(&files[table], time, "size"), [size.to_string()]);
        }
        assert_eq!(cells(&files["changes.csv"], time, "p-value"), [p_value.to_string()]);
        assert_eq!(cells(&files["changes.csv"], time, "nodes"), [nodes.len().to_string()]);
        assert_eq!(
            cells(&files["nodes.csv"], time, "moved").iter().filter(|moved| *moved == "yes").count(),
            movers
        );

        let (size, p_value, count) =
            (percent(size), rounded(p_value), format!(" {movers} nodes changed community"));
        assert!(
            words(&summary).contains(&format!(" {rank} {time} {size} {p_value} abrupt{count}")),
            "{summary}"
        );
        let rows = between(&page, "<table class=\"events\">", "</table>");
        let row = words(rows.split("<tr").nth(2 + step).unwrap());
        assert!(
            row.starts_with(&format!(" {rank} {time} abrupt, p = {p_value} {size} ")) && row.contains(&count),
            "{row}"
        );
        let card = between(&page, &format!("<details id=\"turn-{rank}\""), "</details>");
        assert!(words(card).contains(&format!("At {time} (size {size}, abrupt, p = {p_value}),{count}")));
        let lists = card
            .split("<div class=\"group\">")
            .filter(|list| between(&format!("^{list}"), "^", "</h4>").contains('→'));
        assert_eq!(
            lists.map(|list| between(list, "<ul", "</ul>").matches("<li").count()).sum::<usize>(),
            movers
        );
        let tip = format!("<title>Size {size} at {time}\nabrupt, p = {p_value}");
        assert!(between(&text("timeline.svg"), &tip, "</text>").ends_with(&format!(">{rank}")));
        assert!(between(&page, &format!("<a href=\"#turn-{rank}\" tabindex"), "</a>").contains(&tip));

        let drawing = text(&format!("change-{}-network.svg", step + 1));
        for node in nodes.iter().filter(|node| node["moved"] == true) {
            let dot = format!("stroke=\"#1c2530\"><title>{}\n", node["name"].as_str().unwrap());
            assert_eq!(drawing.matches(&dot).count(), 2, "{dot}");
        }
    }
}

#[test]
fn both_sides_of_a_drawing_have_one_layout_which_never_varies() {
    let drawing = || String::from_utf8(saved().1["change-1-network.svg"].clone()).unwrap();
    let svg = drawing();
    assert!(svg == drawing());
    let dots = svg.split("<circle").skip(1).filter(|dot| between(dot, ">", ">") == "<title");
    let places: Vec<_> = dots.map(|dot| between(dot, "cx=", " r=")).collect();
    assert_eq!(places.len(), 120);
    assert_eq!(places[..60], places[60..]);
}

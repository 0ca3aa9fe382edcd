//! However a log is cut, rotated or piped, its alarms are those of one run on the whole file.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use blockshift::resample::{Generator, Seed};
use blockshift::watch::{FALSE_ALARM_EVERY, Watcher};
use blockshift::{ReadOptions, Run, io};
use rand::RngExt;

const DAYS: usize = 44;
/// The activity triples on this day, and these days have no rows.
const CHANGE: usize = 34;
const SILENT: std::ops::Range<usize> = 20..22;

/// A way to write the time that lies so many minutes into a day, and the bin that goes with it.
type Style = (fn(&mut Generator, usize, usize) -> String, &'static str);

const STYLES: [Style; 4] = [
    (|_, day, _| day.to_string(), "1"),
    (|_, day, minute| (1_700_006_400 + 86_400 * day + 60 * minute).to_string(), "1d"),
    (
        |_, day, minute| {
            let ([year, month, day], clock) = (date(day), clock(minute));
            format!("{day:02}/{month:02}/{year} {clock}")
        },
        "1d",
    ),
    (
        |rng, day, minute| {
            let hours = [0, 5, 9][rng.random_range(0..3)];
            let local = minute + 60 * hours;
            let ([year, month, day], clock) = (date(day + local / 1440), clock(local % 1440));
            format!("{year}-{month:02}-{day:02}T{clock}:00+{hours:02}:00")
        },
        "1d",
    ),
];

/// Counted from 14 July, as if every month had 31 days, which holds until the end of August.
fn date(day: usize) -> [usize; 3] {
    let day = day + 13;
    [2023 + day / 372, (6 + day / 31) % 12 + 1, day % 31 + 1]
}

fn clock(minute: usize) -> String {
    format!("{:02}:{:02}", minute / 60, minute % 60)
}

/// A log among 20 nodes, and the same with faults that must not matter: rows from next year, bad rows and a new column.
fn draw(rng: &mut Generator, time: fn(&mut Generator, usize, usize) -> String) -> [Vec<String>; 2] {
    let [mut clean, mut spoilt] = [0, 1].map(|_| vec!["time,source,target\n".to_owned()]);
    let widened = rng.random_range(5..DAYS);
    for day in (0..DAYS).filter(|day| !SILENT.contains(day)) {
        let count = rng.random_range(70..90) * if day < CHANGE { 1 } else { 3 };
        let extra = if day < widened { "" } else { "tcp," };
        if !extra.is_empty() && !spoilt.iter().any(|line| line.contains("proto")) {
            spoilt.push("time,proto,source,target\n".to_owned());
        }
        for row in 0..count {
            let (now, source) = (time(rng, day, row * 1440 / count), rng.random_range(0..20));
            let pair = format!("u{source},u{}\n", (source + rng.random_range(1..20)) % 20);
            clean.push(format!("{now},{pair}"));
            spoilt.push(format!("{now},{extra}{pair}"));
            match rng.random_range(0..600) {
                0 => spoilt.push(format!("{},{extra}{pair}", time(rng, 372 + day, 0))),
                1 => spoilt.push(format!("never,{extra}{pair}")),
                _ => {}
            }
        }
    }
    [clean, spoilt]
}

/// The alarms of the library on the ordinary reading of a clean log.
fn expected(lines: &[String], bin: &str) -> String {
    let options = ReadOptions::default().bin(bin.parse().unwrap());
    let series = io::read_bytes(lines.concat().into(), &options, &Run::default()).unwrap().series;
    let alarms = Watcher::new(FALSE_ALARM_EVERY).unwrap().feed(&series.select(0..series.unit_count() - 1));
    alarms.unwrap().iter().map(|alarm| serde_json::to_string(alarm).unwrap() + "\n").collect()
}

/// A folder in which a log is written and watched.
struct Site {
    folder: tempfile::TempDir,
    bin: &'static str,
    alarms: String,
    writes: u64,
}

impl Site {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Each write is dated a second after the last, since file systems have coarse clocks.
    fn append(&mut self, name: &str, text: &[u8]) {
        let mut file = File::options().create(true).append(true).open(self.path(name)).unwrap();
        self.writes += 1;
        file.write_all(text).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(self.writes)).unwrap();
    }

    fn watch(&mut self, input: &str, piped: &[&[u8]]) {
        let mut command = Command::new(Path::new(env!("CARGO_BIN_EXE_blockshift")));
        command
            .current_dir(self.folder.path())
            .args(["watch", "--json", "--state", "state", "--bin", self.bin])
            .args(input.split(' '));
        let out = File::create(self.path("out")).unwrap();
        let mut child = command.stdin(Stdio::piped()).stdout(out).stderr(Stdio::piped()).spawn().unwrap();
        for piece in piped {
            child.stdin.as_ref().unwrap().write_all(piece).unwrap();
            std::thread::sleep(Duration::from_micros(200));
        }
        drop(child.stdin.take());
        let done = child.wait_with_output().unwrap();
        assert!(matches!(done.status.code(), Some(0 | 3)), "{}", String::from_utf8_lossy(&done.stderr));
        self.alarms += &fs::read_to_string(self.path("out")).unwrap();
    }
}

/// So many pieces, cut anywhere.
fn cut<'a, T>(rng: &mut Generator, whole: &'a [T], pieces: usize) -> Vec<&'a [T]> {
    let mut ends: Vec<usize> =
        (1..pieces).map(|_| rng.random_range(0..whole.len())).chain([0, whole.len()]).collect();
    ends.sort_unstable();
    ends.windows(2).map(|ends| &whole[ends[0]..ends[1]]).collect()
}

fn header_at(lines: &[String], place: usize) -> &str {
    lines[..place].iter().rfind(|line| line.starts_with("time")).map_or("", String::as_str)
}

/// Rotates the log in a way that is drawn anew each time. Runs come at any moment, and may miss a whole file.
fn rotate(site: &mut Site, rng: &mut Generator, lines: &[String]) {
    let (mut written, mut zeros) = (0, 0);
    for (turn, file) in cut(rng, lines, 8).into_iter().enumerate() {
        let text =
            [vec![0; zeros], (header_at(lines, written).to_owned() + &file.concat()).into_bytes()].concat();
        let (pieces, old) = (cut(rng, &text, 3), format!("log.csv.{turn}"));
        written += file.len();
        for piece in &pieces[..2] {
            site.append("log.csv", piece);
            if turn == 0 || rng.random() {
                site.watch("log.csv", &[]);
            }
        }
        let way = rng.random_range(0..4);
        zeros = if way == 1 { rng.random_range(0..3000) } else { 0 };
        if way == 0 {
            // The writer goes on in the renamed file.
            fs::rename(site.path("log.csv"), site.path(&old)).unwrap();
            site.append("log.csv", b"");
            site.watch("log.csv", &[]);
            site.append(&old, pieces[2]);
            continue;
        }
        site.append("log.csv", pieces[2]);
        match way {
            1 => site.append(&old, &text),
            2 => {
                let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                packed.write_all(&text).unwrap();
                site.append(&(old + ".gz"), &packed.finish().unwrap());
            }
            _ => site.watch("log.csv", &[]),
        }
        File::create(site.path("log.csv")).unwrap();
    }
    site.append("log.csv", b"");
    site.watch("log.csv", &[]);
}

type Delivery = (&'static str, fn(&mut Site, &mut Generator, &[String]));

const DELIVERIES: [Delivery; 6] = [
    ("whole", |site, _, lines| {
        site.append("log.csv", lines.concat().as_bytes());
        site.watch("log.csv", &[]);
    }),
    ("growing", |site, rng, lines| {
        for piece in cut(rng, lines.concat().as_bytes(), 10) {
            site.append("log.csv", piece);
            site.watch("log.csv", &[]);
        }
    }),
    ("one pipe", |site, rng, lines| site.watch("-", &cut(rng, lines.concat().as_bytes(), 200))),
    ("a pipe for each piece", |site, rng, lines| {
        cut(rng, lines.concat().as_bytes(), 10).into_iter().for_each(|piece| site.watch("-", &[piece]));
    }),
    ("exports that overlap", |site, rng, lines| {
        let mut end = 0;
        for piece in cut(rng, lines, 8) {
            let start = usize::saturating_sub(end, rng.random_range(10..400));
            end += piece.len();
            fs::write(site.path("log.csv"), header_at(lines, start).to_owned() + &lines[start..end].concat())
                .unwrap();
            site.watch("log.csv", &[]);
        }
    }),
    ("rotated", rotate),
];

#[test]
fn however_a_log_is_cut_rotated_or_piped_its_alarms_are_the_same() {
    let logs = std::env::var("WATCH_LOGS").map_or(8, |count| count.parse().unwrap());
    for seed in 0..logs {
        let (rng, (time, bin)) = (&mut Seed(1).generator(seed), STYLES[seed as usize % STYLES.len()]);
        let [clean, spoilt] = draw(rng, time);
        let expected = expected(&clean, bin);
        assert!(["silence", "change"].iter().all(|event| expected.contains(event)), "log {seed}");
        for (name, deliver) in DELIVERIES {
            let mut site =
                Site { folder: tempfile::tempdir().unwrap(), bin, alarms: String::new(), writes: 0 };
            deliver(&mut site, rng, &spoilt);
            let starts = |alarms: &str| Vec::from_iter(alarms.lines().map(|line| line[..90].to_owned()));
            assert!(
                site.alarms == expected,
                "log {seed}, {name}: {:?}, and not {:?}",
                starts(&site.alarms),
                starts(&expected)
            );
        }
    }
}

#[test]
fn a_snapshot_that_was_open_at_the_end_of_a_range_is_not_counted_twice() {
    let (time, bin) = STYLES[0];
    let [log, _] = draw(&mut Seed(1).generator(0), time);
    let mut site = Site { folder: tempfile::tempdir().unwrap(), bin, alarms: String::new(), writes: 0 };
    let cuts = ["27,", "29,"].map(|day| log.iter().position(|line| line.starts_with(day)).unwrap() + 40);
    site.append("log.csv", log[..cuts[0]].concat().as_bytes());
    site.watch("log.csv --to 25", &[]);
    site.watch("log.csv", &[]);
    site.append("log.csv", log[cuts[0]..cuts[1]].concat().as_bytes());
    site.watch("log.csv --to 27", &[]);
    site.append("log.csv", log[cuts[1]..].concat().as_bytes());
    site.watch("log.csv", &[]);
    assert_eq!(site.alarms, expected(&log, bin));
}
